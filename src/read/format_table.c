/* CSV and TSV. */
#include <inttypes.h>

#include "base/dict.h"
#include "read/cells.h"
#include "read/header.h"
#include "read/record.h"
#include "read/turn.h"
#include "read/where.h"

typedef struct {
    Json value; /* set for each record */
    bool unnamed;
} TableColumn;

typedef struct {
    Splitter splitter;
    VECTOR(TableColumn) columns;
    size_t named; /* the columns up to the last that has a name */
    Json record;
    Str header_line;
    Roles roles;
    const TableColumn *call_column; /* or NULL */
    bool guarded; /* retag wrote it, as an export or a label queue, and guarded cells against spreadsheets */
    Json call;    /* a further column, if it has a key */
    Arena arena;
} Table;

/* Blank cells past the last column do no harm, nor do missing ones that the header does not name. */
static bool fits_header(const Table *table) {
    const size_t count = table->splitter.cells.count;
    return count >= table->named &&
           (count <= table->columns.count || cells_used(&table->splitter) <= table->columns.count);
}

/* Finds the next record without consuming it. False if it is too long or cut short. */
static bool peek_record(Reader *reader, Table *table, Str *record) {
    enum { LOOK_AHEAD = RECORD_LIMIT + 1 };
    for (size_t wanted = 1;;) {
        Str text = source_peek(reader->source, wanted);
        const bool ended = text.size < wanted;
        text.size = MIN(text.size, LOOK_AHEAD);
        size_t size = 0;
        if (!cells_split(&table->splitter, text, ended || text.size == LOOK_AHEAD, true, &size)) {
            wanted = MIN(2 * text.size + 1, LOOK_AHEAD);
            continue;
        }
        /* Two stray quotes can join lines into a record of the wrong shape. */
        if (table->named > 0 && !fits_header(table) && str_find(text, '\n') + 1 < size)
            cells_split(&table->splitter, text, true, false, &size);
        Error unread;
        *record = str_slice(text, 0, size);
        return size <= RECORD_LIMIT &&
               (str_ends_with(*record, "\n") || source_check(reader->source, &unread));
    }
}

static void consume_record(Reader *reader, Str record) {
    reader->line += 1 + (int64_t)str_count(str_slice(record, 0, record.size - (record.size > 0)), '\n');
    source_consume(reader->source, record.size);
}

static bool is_blank(const Table *table, Str line) {
    for (size_t i = 0; i < line.size; i++) {
        const bool empty_quotes = line.data[i] == '"' && i + 1 < line.size && line.data[i + 1] == '"' &&
                                  (i == 0 || line.data[i - 1] != '"');
        if (!empty_quotes && line.data[i] != table->splitter.separator && !ascii_is_space(line.data[i]))
            return false;
        i += empty_quotes;
    }
    return true;
}

/* Blank rows, and the header again where files were joined, are no rows. With one column, though, a
 * blank line is an empty text. They go with the row before them, so that a unit ends after them. */
static void skip_filler(Reader *reader, const Table *table) {
    for (Str whole; table->columns.count > 1 && (whole = source_peek_line(reader->source)).size > 0;) {
        const Str line = line_without_end(
            str_after(whole, whole.data[0] == '\xEF' && str_starts_with(whole, "\xEF\xBB\xBF") ? 3 : 0));
        if (!is_blank(table, line) && !str_equal(line, table->header_line))
            return;
        consume_record(reader, whole);
    }
}

/* A quick test on the bytes at hand, which spares most rows the look ahead. */
static bool may_be_filler(const Table *table, Str unread) {
    const Str header = table->header_line;
    if (unread.size < header.size + 2)
        return true;
    const char first = unread.data[0];
    return ascii_is_space(first) || first == table->splitter.separator || first == '\xEF' ||
           (first == '"' && unread.data[1] == '"') || str_equal(str_slice(unread, 0, header.size), header);
}

static Str column_text(Reader *reader, const Table *table, size_t index) {
    if (index >= table->splitter.cells.count)
        return STR("");
    const Str text = reader_repair(reader, cell_value(table->splitter.cells.items[index], &reader->arena));
    return str_after(text, table->guarded && str_starts_with(text, "'") && cell_needs_guard(text));
}

/* A column without a name travels only where it has a value. */
static void fill_row(Reader *reader, Table *table, Str record) {
    if (!fits_header(table)) {
        reader->text = reader_repair(reader, line_without_end(record));
        reader_reject(reader,
                      "the row has %zu fields but the header has %zu; quote any field that holds the "
                      "separator, and close every quote",
                      table->splitter.cells.count, table->named);
        return;
    }
    Json **tail = &table->record.child;
    for (size_t i = 0; i < table->columns.count; i++) {
        TableColumn *column = &table->columns.items[i];
        column->value.text = column_text(reader, table, i);
        if (!column->unnamed || column->value.text.size > 0) {
            *tail = &column->value;
            tail = &column->value.next;
        }
    }
    *tail = table->call.key.size > 0 ? &table->call : NULL;
    record_to_row(reader, &table->record, &table->roles);
}

/* Some rows are read in full all the same, so that the first pass can warn of their times. */
static void skim_row(Reader *reader, Table *table, Str record) {
    enum { FIRST_LINES = 1000, THEN_EVERY = 64 };
    if (table->roles.fields[ROLE_TIME] != NULL &&
        (reader->line < FIRST_LINES || reader->line % THEN_EVERY == 0)) {
        reader->skimming = false;
        fill_row(reader, table, record);
    } else if (table->call_column != NULL && fits_header(table)) {
        turn_set_call(reader,
                      column_text(reader, table, (size_t)(table->call_column - table->columns.items)));
    }
}

/* Looking further ahead may move the source's bytes. */
static void detach_row(Reader *reader) {
    Arena *arena = &reader->arena;
    reader->text = arena_str(arena, reader->text);
    reader->id = arena_str(arena, reader->id);
    reader->intent = arena_str(arena, reader->intent);
    reader->turn.call = arena_str(arena, reader->turn.call);
    reader->turn.speaker = arena_str(arena, reader->turn.speaker);
    reader->turn.reason = arena_str(arena, reader->turn.reason);
    reader->carried = reader->carried != NULL ? json_copy(arena, reader->carried, NULL) : NULL;
    for (size_t i = 0; i < reader->spans.count; i++)
        reader->spans.items[i].label = arena_str(arena, reader->spans.items[i].label);
}

static bool next_record(Reader *reader) {
    Table *table = reader->state;
    Str record;
    if (table->columns.count == 0 || source_peek(reader->source, 1).size == 0)
        return false;
    if (peek_record(reader, table, &record)) {
        if (reader->skimming)
            skim_row(reader, table, record);
        else
            fill_row(reader, table, record);
        consume_record(reader, record);
    } else if (reader_line(reader, &record) && !reader->skimming) {
        reader_reject(reader, "the row is longer than 1 MiB or is cut short");
    }
    if (!may_be_filler(table, source_peek(reader->source, 0)))
        return true;
    if (!reader->skimming)
        detach_row(reader);
    skip_filler(reader, table);
    return true;
}

/* Unnamed and repeated columns are named by their position, so that none is lost. */
static void name_columns(Reader *reader, Table *table, const Splitter *header) {
    Dict names = {0};
    VECTOR_ZERO(table->columns, header->cells.count);
    table->record = (Json){.kind = JSON_OBJECT, .child = &table->columns.items[0].value};
    table->named = MAX(cells_used(header), 1);
    for (size_t i = 0; i < table->columns.count; i++) {
        TableColumn *column = &table->columns.items[i];
        Str name = str_trim(reader_repair_aside(reader, cell_value(header->cells.items[i], &reader->arena)));
        column->unnamed = name.size == 0;
        if (column->unnamed || dict_find(&names, name) != NONE)
            name = arena_printf(&reader->arena, "%.*s_%zu", STR_ARGS(column->unnamed ? STR("column") : name),
                                i + 1);
        dict_add(&names, name);
        column->value = (Json){.kind = JSON_STRING, .key = arena_str(&table->arena, name)};
        column->value.next = i + 1 < table->columns.count ? &column[1].value : NULL;
    }
    dict_free(&names);
}

static void skip_title(Reader *reader, Str title) {
    const Str text = str_trim(title);
    reader->line += (int64_t)str_count(title, '\n');
    if (text.size > 0 && !(text.size <= 5 && str_starts_with(text, "sep=")))
        buffer_printf(&reader->notes,
                      "%s:%" PRId64 ": this line is taken as the header, and those above it are skipped\n",
                      reader->path, reader->line);
    source_consume(reader->source, title.size);
}

static void take_given_header(Reader *reader, Table *table) {
    Splitter given = {.separator = ','};
    size_t size = 0;
    cells_split(&given, str_from(reader->options.header), true, false, &size);
    name_columns(reader, table, &given);
    VECTOR_FREE(given.cells);
}

static bool read_header(Reader *reader, Table *table, Error *error) {
    enum { COLUMN_LIMIT = 16384 }; /* a spreadsheet's */
    Str record;
    if (!peek_record(reader, table, &record) || table->splitter.cells.count > COLUMN_LIMIT)
        return FAIL_AS(error, STATUS_PARTIAL,
                       "%s:%" PRId64
                       ": the header is cut short, or has over %d columns or 8 MiB; check the file",
                       reader->path, reader->line, COLUMN_LIMIT);
    name_columns(reader, table, &table->splitter);
    table->header_line = arena_str(&table->arena, line_without_end(record));
    consume_record(reader, record);
    return true;
}

/* An earlier result keeps its columns inside a cell, so --where is judged on its rows. */
static bool check_columns(Reader *reader, const Table *table, Error *error) {
    where_selects(reader, &table->record);
    const Str missing = table->roles.exported ? STR("") : where_missing_column(reader);
    return roles_check(&table->roles, &reader->options, &table->record, error) &&
           (missing.size == 0 ||
            fields_fail_missing(&reader->options, &table->record, missing, "--where", error));
}

static bool fail_header(const Reader *reader, int64_t line, bool may_be_a_row, Error *error) {
    const Error cause = *error;
    return FAIL(error, "%s:%" PRId64 ": %s%s", reader->path, line, cause.message,
                may_be_a_row ? ". If there is no header line, give one with --header" : "");
}

static void note_turn_columns(Reader *reader, Table *table) {
    const Json *const *fields = table->roles.fields;
    for (size_t i = 0; i < table->columns.count; i++)
        if (&table->columns.items[i].value == fields[ROLE_CALL])
            table->call_column = &table->columns.items[i];
    reader->has_turns =
        fields[ROLE_CALL] != NULL || fields[ROLE_SPEAKER] != NULL || fields[ROLE_TIME] != NULL;
    reader->must_parse = table->roles.exported;
}

/* Whisper's TSV is one call, with whole milliseconds for times. So is the CSV of whisper.cpp. */
static void note_whisper(Reader *reader, Table *table) {
    Str rest = source_peek_line(reader->source);
    const bool is_port = (str_is(table->header_line, "start,end,text") ||
                          str_is(table->header_line, "start,end,speaker,text")) &&
                         str_search(rest, ",\" ") < rest.size;
    const char separator = table->splitter.separator;
    Str start;
    Str end;
    int64_t from = 0;
    int64_t to = 0;
    if (!(is_port || str_is(table->header_line, "start\tend\ttext")) ||
        !str_next_piece(&rest, separator, &start) || !str_next_piece(&rest, separator, &end) ||
        !str_to_integer(start, &from) || !str_to_integer(end, &to) || from < 0 || to < from ||
        to - from < 100)
        return;
    table->call =
        (Json){.kind = JSON_STRING,
               .key = STR("call_id"),
               .text = arena_str(&table->arena, reader_repair_aside(reader, str_from(reader->path)))};
    table->roles.fields[ROLE_CALL] =
        reader->options.call_column == NULL ? &table->call : table->roles.fields[ROLE_CALL];
    reader->in_milliseconds = reader->must_parse = true;
    buffer_append(&reader->shape, str_from(is_port ? "whisper.cpp" : "Whisper"));
}

static bool has_columns(const Table *table, const char *names) {
    for (Str rest = str_from(names), name; str_next_word(&rest, &name);)
        if (field_find(&table->record, name) == NULL)
            return false;
    return true;
}

static bool open_table(Reader *reader, char usual, Error *error) {
    Table *table = reader->state = NEW(Table);
    const Str start = source_sample(reader->source, SAMPLE_BYTES);
    const Header header = header_find(start, usual, &reader->options);
    if (str_trim(start).size == 0 && start.size < SAMPLE_BYTES)
        return true;
    table->splitter = (Splitter){.separator = header.separator, .padded = header.padded};
    skip_title(reader, str_slice(start, 0, header.start));
    const int64_t line = reader->line;
    if (reader->options.header != NULL)
        take_given_header(reader, table);
    else if (!read_header(reader, table, error))
        return false;
    if (table->columns.count == 1)
        table->splitter.separator = '\n';
    reader_add_to_layout(reader, (char[]){table->splitter.separator, (char)header.padded}, 2);
    table->roles = roles_find(&reader->options, &table->record);
    table->guarded = table->roles.exported || has_columns(table, "alternative why") ||
                     has_columns(table, "file line status confidence rules");
    note_turn_columns(reader, table);
    if (!check_columns(reader, table, error))
        return fail_header(reader, line, !header.found && reader->options.header == NULL, error);
    skip_filler(reader, table);
    note_whisper(reader, table);
    return true;
}

static void close_table(void *state) {
    Table *table = state;
    VECTOR_FREE(table->splitter.cells);
    VECTOR_FREE(table->columns);
    arena_free(&table->arena);
    free(table);
}

/* Prose has a space after its commas, so "call, text, or write" is no header. Nor is a line that only
 * goes on from others like it. */
static bool recognise_table(Str start, char usual, const ReadOptions *options) {
    const Header header = header_find(start, usual, options);
    const bool is_alone = header.start == 0 && str_count(str_trim(start), '\n') == 0;
    const Str title = str_slice(start, 0, header.start);
    const bool is_first = title.size == 0 || str_count(title, header.separator) < str_count(title, '\n');
    if (header.columns < 2 || (header.separator == '\t') != (usual == '\t'))
        return false;
    return options->header != NULL || (header.found && (header.regular || is_alone) &&
                                       (!header.padded || header.separator != ',') && is_first);
}

static bool recognise_csv(Str start, const ReadOptions *options) {
    return recognise_table(start, ',', options);
}
static bool recognise_tsv(Str start, const ReadOptions *options) {
    return recognise_table(start, '\t', options);
}
static bool open_csv(Reader *reader, Error *error) {
    return open_table(reader, ',', error);
}
static bool open_tsv(Reader *reader, Error *error) {
    return open_table(reader, '\t', error);
}

const Format FORMAT_CSV = {.name = "csv",
                           .suffixes = ".csv",
                           .claims = ".txt",
                           .recognise = recognise_csv,
                           .open = open_csv,
                           .next = next_record,
                           .close = close_table,
                           .skims = true,
                           .is_lined = true,
                           .has_columns = true};
const Format FORMAT_TSV = {.name = "tsv",
                           .suffixes = ".tsv .tab",
                           .claims = ".txt",
                           .recognise = recognise_tsv,
                           .open = open_tsv,
                           .next = next_record,
                           .close = close_table,
                           .skims = true,
                           .is_lined = true,
                           .has_columns = true};
