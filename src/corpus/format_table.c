/* CSV and TSV with a header line.
 *
 * A field is quoted only if its closing quote is followed by a separator or the end of the line.
 * Any other quote is plain text, so a stray one cannot swallow the rows after it. */
#include "corpus/record.h"

typedef struct {
    Str raw; /* without its outer quotes */
    bool quoted;
} Field;

typedef struct {
    char separator;
    VECTOR(Field) fields; /* of the last record */
    Json header;          /* an object whose values are set for each record */
    size_t columns;
    Roles roles;
    Arena arena;
} Table;

/* Where the quoted field at `start` ends; 0 if it is not one, or SIZE_MAX if more text might tell. */
static size_t quoted_end(Str text, size_t start, char separator, bool complete) {
    for (size_t i = start + 1;; i += 2) {
        i += str_find(str_after(text, i), '"');
        if (i + 2 >= text.size && !complete)
            return SIZE_MAX;
        if (i == text.size)
            return 0;
        const Str after = str_after(text, i + 1);
        if (after.size == 0 || after.data[0] == separator || after.data[0] == '\n' ||
            str_starts_with(after, "\r\n") || str_is(after, "\r"))
            return i + 1;
        if (after.data[0] != '"')
            return 0;
    }
}

/* Splits off one record and gives its size, line end included; false if more text is needed. */
static bool split_record(Table *table, Str text, bool complete, bool multiline, size_t *size) {
    size_t line_end = str_find(text, '\n');
    table->fields.count = 0;
    for (size_t start = 0;;) {
        const bool quote = start < text.size && text.data[start] == '"';
        size_t end = !quote      ? 0
                     : multiline ? quoted_end(text, start, table->separator, complete)
                                 : quoted_end(str_slice(text, 0, line_end), start, table->separator, true);
        if (end == SIZE_MAX)
            return false;
        if (end > line_end)
            line_end = end + str_find(str_after(text, end), '\n');
        Field field = {end > 0 ? str_slice(text, start + 1, end - 1) : STR(""), end > 0};
        end = MAX(end, start);
        end += str_find(str_slice(text, end, line_end), table->separator);
        if (!field.quoted)
            field.raw =
                str_slice(text, start, end - (end == line_end && end > start && text.data[end - 1] == '\r'));
        VECTOR_PUSH(table->fields, field);
        if (end == line_end) {
            *size = MIN(end + 1, text.size);
            return end < text.size || complete;
        }
        start = end + 1;
    }
}

/* Empty fields past the last column do no harm. */
static bool fits_header(const Table *table) {
    size_t count = table->fields.count;
    while (count > table->columns && table->fields.items[count - 1].raw.size == 0)
        count--;
    return count == table->columns;
}

static Str without_line_end(Str record) {
    record.size -= str_ends_with(record, "\n");
    record.size -= str_ends_with(record, "\r");
    return record;
}

static int64_t count_lines(Str record) {
    int64_t lines = 0;
    for (Str rest = without_line_end(record), line; str_next_piece(&rest, '\n', &line);)
        lines++;
    return lines;
}

/* Finds the next record without consuming it. False if it is too long or cut short. */
static bool peek_record(Reader *reader, Table *table, Str *record) {
    enum { LOOK_AHEAD = ROW_LIMIT + 4 };
    for (size_t wanted = 1;;) {
        Str text = source_peek(reader->source, wanted);
        const bool ended = text.size < wanted;
        text.size = MIN(text.size, LOOK_AHEAD);
        size_t size = 0;
        if (!split_record(table, text, ended || text.size == LOOK_AHEAD, true, &size)) {
            wanted = MIN(2 * text.size + 1, LOOK_AHEAD);
            continue;
        }
        /* Two stray quotes can join lines into a record of the wrong shape. */
        if (table->columns > 0 && !fits_header(table) && str_find(text, '\n') + 1 < size)
            split_record(table, text, true, false, &size);
        Error unread;
        *record = str_slice(text, 0, size);
        return without_line_end(*record).size <= ROW_LIMIT &&
               (str_ends_with(*record, "\n") || source_check(reader->source, &unread));
    }
}

static Str field_value(Reader *reader, Row *row, Field field) {
    if (!field.quoted || str_find(field.raw, '"') == field.raw.size)
        return reader_repair(reader, row, field.raw);
    char *value = ARENA_ARRAY(&reader->arena, char, field.raw.size);
    size_t size = 0;
    for (size_t i = 0; i < field.raw.size; i += field.raw.data[i] == '"' ? 2 : 1)
        value[size++] = field.raw.data[i];
    return reader_repair(reader, row, (Str){value, size});
}

static void fill_row(Reader *reader, Table *table, Str record, Row *row) {
    if (fits_header(table)) {
        const Field *field = table->fields.items;
        for (Json *column = table->header.child; column != NULL; column = column->next)
            column->text = field_value(reader, row, *field++);
        record_to_row(reader, &table->header, &table->roles, row);
    } else if (str_trim(record).size > 0) {
        row->text = reader_repair(reader, row, without_line_end(record));
        reader_reject(reader, row,
                      "the row has %zu fields but the header has %zu; quote any field that holds the "
                      "separator, and close every quote",
                      table->fields.count, table->columns);
    }
}

static bool next_record(Reader *reader, Row *row) {
    Table *table = reader->state;
    Str record;
    if (source_peek(reader->source, 1).size == 0)
        return false;
    if (!peek_record(reader, table, &record)) {
        const bool found = reader_line(reader, row, &record);
        if (row != NULL)
            reader_reject(reader, row, "the row is longer than 1 MiB or is cut short");
        return found;
    }
    if (row != NULL)
        fill_row(reader, table, record, row);
    reader->line += count_lines(record);
    source_consume(reader->source, record.size);
    return true;
}

/* The commonest separator in the header line, or else `usual`. */
static char choose_separator(Str header, char usual) {
    int counts[128] = {0};
    bool quoted = false;
    for (size_t i = 0; i < header.size && (quoted || header.data[i] != '\n'); i++) {
        quoted ^= header.data[i] == '"';
        if (!quoted && (unsigned char)header.data[i] < 128)
            counts[(unsigned char)header.data[i]]++;
    }
    char best = usual;
    for (const char *candidate = ",\t;|"; *candidate != '\0' && counts[(int)usual] == 0; candidate++)
        if (counts[(int)*candidate] > counts[(int)best])
            best = *candidate;
    return best;
}

/* Unnamed and repeated columns are named by their position, so that none is lost. */
static void read_header(Reader *reader, Table *table) {
    Dict names = {0};
    Json **tail = &table->header.child;
    table->header.kind = JSON_OBJECT;
    table->columns = table->fields.count;
    for (size_t i = 0; i < table->columns; i++, tail = &(*tail)->next) {
        Str name = str_trim(field_value(reader, &(Row){0}, table->fields.items[i]));
        if (name.size == 0 || dict_find(&names, name) != NONE)
            name = arena_printf(&reader->arena, "%.*s_%zu", STR_ARGS(name.size > 0 ? name : STR("column")),
                                i + 1);
        dict_add(&names, name);
        *tail = ARENA_ARRAY(&table->arena, Json, 1);
        **tail = (Json){.kind = JSON_STRING, .key = arena_str(&table->arena, name)};
    }
    dict_free(&names);
}

static bool open_table(Reader *reader, char usual, Error *error) {
    Table *table = reader->state = NEW(Table);
    const Str start = source_peek(reader->source, 1);
    Str record;
    if (start.size == 0)
        return true;
    table->separator = choose_separator(start, usual);
    if (!peek_record(reader, table, &record))
        return FAIL_AS(error, STATUS_PARTIAL,
                       "%s:1: the header is longer than 1 MiB or is cut short; check the file", reader->path);
    read_header(reader, table);
    reader->line += count_lines(record);
    source_consume(reader->source, record.size);
    table->roles = roles_find(&reader->options, &table->header);
    return roles_check(&table->roles, &reader->options, &table->header, error) ||
           FAIL_WITHIN(error, "%s:1: ", reader->path);
}

static void close_table(void *state) {
    Table *table = state;
    VECTOR_FREE(table->fields);
    arena_free(&table->arena);
    free(table);
}

/* A first line of several fields, one of them with a usual name for the text. */
static bool has_header(Str start, char separator) {
    Json fields[64];
    size_t count = 0;
    for (Str rest = str_slice(start, 0, str_find(start, '\n')), name;
         count < COUNT_OF(fields) && str_next_piece(&rest, separator, &name); count++) {
        name = str_trim(name);
        const bool quoted = name.size > 1 && name.data[0] == '"';
        fields[count] = (Json){.key = quoted ? str_slice(name, 1, name.size - 1) : name};
        if (count > 0)
            fields[count - 1].next = &fields[count];
    }
    return count > 1 && roles_find(&(ReadOptions){0}, &(Json){.child = fields}).fields[ROLE_TEXT] != NONE;
}

static bool recognise_csv(Str start) {
    return has_header(start, ',') || has_header(start, ';');
}
static bool recognise_tsv(Str start) {
    return has_header(start, '\t');
}
static bool open_csv(Reader *reader, Error *error) {
    return open_table(reader, ',', error);
}
static bool open_tsv(Reader *reader, Error *error) {
    return open_table(reader, '\t', error);
}

const Format FORMAT_CSV = {"csv", ".csv", recognise_csv, open_csv, next_record, close_table};
const Format FORMAT_TSV = {"tsv", ".tsv .tab", recognise_tsv, open_tsv, next_record, close_table};
