#include "write/export.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/file.h"
#include "base/log.h"
#include "read/cells.h"
#include "write/conll.h"

typedef struct {
    const ResultHeader *header;
    Buffer out; /* writers append to it */
    Buffer cell;
    ConllWriter conll;
} Exporter;

typedef struct {
    const char *name;
    const char *preamble;
    void (*write)(Exporter *exporter, const ResultRow *row);
} ExportFormat;

static Str intent_of(const ResultHeader *header, const ResultRow *row) {
    return row->intent != NONE ? dict_key(&header->intents, row->intent) : STR("");
}

/* Its id column, or else its file and line. It may lie in exporter->cell. */
static Str id_of(Exporter *exporter, const ResultRow *row) {
    if (row->id.size > 0)
        return row->id;
    exporter->cell.count = 0;
    buffer_printf(&exporter->cell, "%s:%" PRId64, exporter->header->input_paths.items[row->file].data,
                  row->line);
    return buffer_str(&exporter->cell);
}

static void add_member(Buffer *out, const char *prefix, Str value) {
    buffer_append(out, str_from(prefix));
    buffer_append_json(out, value);
}

static void add_slots(Buffer *out, const ResultHeader *header, const ResultRow *row) {
    SpanCursor cursor = {.text = row->text};
    Str values = row->slot_values;
    buffer_push(out, '[');
    for (int i = 0; i < row->slot_count; i++) {
        add_member(out,
                   i > 0 ? ",{\"label\":" : "{\"label\":", dict_key(&header->slots, row->slot_labels[i]));
        buffer_printf(out, ",\"start\":%d,\"end\":%d", row->slot_starts[i], row->slot_ends[i]);
        add_member(out, ",\"text\":", span_cursor_take(&cursor, row->slot_starts[i], row->slot_ends[i]));
        const Str value = slot_values_next(&values);
        if (value.size > 0)
            add_member(out, ",\"value\":", value);
        buffer_push(out, '}');
    }
    buffer_push(out, ']');
}

static void add_rules(Buffer *out, const ResultHeader *header, const int32_t *rules, int count) {
    buffer_push(out, '[');
    for (int i = 0; i < count; i++)
        add_member(out, i > 0 ? "," : "", header->rule_names.items[rules[i]]);
    buffer_push(out, ']');
}

static void write_jsonl(Exporter *exporter, const ResultRow *row) {
    const ResultHeader *header = exporter->header;
    Buffer *out = &exporter->out;
    add_member(out, "{\"id\":", id_of(exporter, row));
    add_member(out, ",\"file\":", header->input_paths.items[row->file]);
    buffer_printf(out, ",\"line\":%" PRId64 ",\"columns\":", row->line);
    buffer_append(out, row->extra.size > 0 ? row->extra : STR("{}"));
    add_member(out, ",\"text\":", row->text);
    add_member(out, ",\"status\":", str_from(ROW_STATUS_NAMES[row->status]));
    if (row->reason.size > 0)
        add_member(out, ",\"reason\":", row->reason);
    if (row->intent != NONE)
        add_member(out, ",\"intent\":", intent_of(header, row));
    else
        buffer_append(out, STR(",\"intent\":null"));
    buffer_printf(out, ",\"confidence\":%.6g,\"slots\":", (double)row->confidence);
    add_slots(out, header, row);
    buffer_append(out, STR(",\"rules\":"));
    add_rules(out, header, row->fired, row->fired_count);
    if (row->constraint_count > 0) {
        buffer_append(out, STR(",\"constraints\":"));
        add_rules(out, header, row->constraints, row->constraint_count);
    }
    if (row->gave_up_count > 0) {
        buffer_append(out, STR(",\"gave_up\":"));
        add_rules(out, header, row->gave_up, row->gave_up_count);
    }
    buffer_append(out, row->flags & FLAG_REPAIRED ? STR(",\"repaired\":true}\n") : STR("}\n"));
}

static void add_cell(Buffer *out, Str text, char end) {
    bool quoted = false;
    for (size_t i = 0; i < text.size; i++)
        quoted |= strchr(",;\"\t\r\n", text.data[i]) != NULL;
    buffer_append(out, quoted ? STR("\"") : STR(""));
    buffer_append(out, cell_needs_guard(text) ? STR("'") : STR(""));
    for (size_t i = 0; i < text.size; i++)
        buffer_append(out, text.data[i] == '"' ? STR("\"\"") : str_slice(text, i, i + 1));
    buffer_append(out, quoted ? STR("\"") : STR(""));
    buffer_append(out, end == '\n' ? STR("\r\n") : (Str){&end, 1});
}

void export_add_csv_cell(Buffer *out, Str text, char end) {
    add_cell(out, text, end);
}

static void write_csv(Exporter *exporter, const ResultRow *row) {
    const ResultHeader *header = exporter->header;
    Buffer *out = &exporter->out;
    Buffer *cell = &exporter->cell;
    add_cell(out, id_of(exporter, row), ',');
    add_cell(out, header->input_paths.items[row->file], ',');
    buffer_printf(out, "%" PRId64 ",", row->line);
    add_cell(out, row->text, ',');
    buffer_printf(out, "%s,", ROW_STATUS_NAMES[row->status]);
    add_cell(out, row->reason, ',');
    add_cell(out, intent_of(header, row), ',');
    buffer_printf(out, "%.6g,", (double)row->confidence);
    cell->count = 0;
    add_slots(cell, header, row);
    add_cell(out, buffer_str(cell), ',');
    cell->count = 0;
    add_rules(cell, header, row->fired, row->fired_count);
    add_cell(out, buffer_str(cell), ',');
    add_cell(out, row->extra, '\n');
}

static void write_conll(Exporter *exporter, const ResultRow *row) {
    conll_writer_add(&exporter->conll, &exporter->out, exporter->header, row, id_of(exporter, row));
}

#define MARK "\xEF\xBB\xBF" /* without it, Excel reads UTF-8 as the system's code page */

static const ExportFormat FORMATS[] = {
    {"jsonl", "", write_jsonl},
    {"csv", MARK "id,file,line,text,status,reason,intent,confidence,slots,rules,columns\r\n", write_csv},
    {"conll", "", write_conll},
};

static const ExportFormat *find_format(const char *name, Error *error) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (strcmp(FORMATS[i].name, name) == 0)
            return &FORMATS[i];
    error_set(error, STATUS_USAGE, "unknown export format \"%s\"; use jsonl, csv or conll", name);
    return NULL;
}

bool export_check_format(const char *name, Error *error) {
    return find_format(name, error) != NULL;
}

/* For each label, whether the filter names it. */
typedef struct {
    IntVector intents, slots, statuses;
} Wanted;

/* A name also stands for a joined intent that has it, and for a slot label that ends in it after a dot. */
static bool names_label(Str name, Str label, char separator) {
    bool named = str_equal(label, name);
    for (Str rest = label, piece; !named && str_next_piece(&rest, separator, &piece);)
        named = separator == '.' ? rest.data != NULL && str_equal(rest, name) : str_equal(piece, name);
    return named;
}

/* A misspelt name would otherwise look like a day without such rows. */
static bool mark_wanted(IntVector *wanted, const StrVector *names, const Dict *labels, const char *kind,
                        char separator, Error *error) {
    VECTOR_ZERO(*wanted, dict_count(labels));
    for (size_t i = 0; i < names->count; i++) {
        const Str name = names->items[i];
        bool found = false;
        for (int id = 0; id < dict_count(labels); id++)
            if (names_label(name, dict_key(labels, id), separator))
                wanted->items[id] = found = true;
        const int near = found ? NONE : dict_nearest(labels, name, 2);
        if (near != NONE)
            return FAIL_USAGE(error, "the result has no %s \"%s\"; did you mean `%s`?", kind, name.data,
                              dict_key(labels, near).data);
        if (!found)
            return FAIL_USAGE(error, "the result has no %s \"%s\"; `retag info` shows what it has", kind,
                              name.data);
    }
    return true;
}

static bool find_wanted(Wanted *wanted, const ExportFilter *filter, const ResultHeader *header,
                        Error *error) {
    Dict statuses = {0};
    for (int status = 0; status < ROW_STATUS_COUNT; status++)
        dict_add(&statuses, str_from(ROW_STATUS_NAMES[status]));
    const bool ok = mark_wanted(&wanted->intents, filter->intents, &header->intents, "intent", '#', error) &&
                    mark_wanted(&wanted->slots, filter->slots, &header->slots, "slot", '.', error) &&
                    mark_wanted(&wanted->statuses, filter->statuses, &statuses, "status", '#', error);
    dict_free(&statuses);
    return ok;
}

/* The confidence is compared as it is printed, so that a bound copied from an export takes in its row. */
static bool has_confidence(const ExportFilter *filter, const ResultRow *row) {
    char printed[32];
    if (filter->least_confidence < 0 && filter->most_confidence > 1)
        return true;
    snprintf(printed, sizeof printed, "%.6g", (double)row->confidence);
    const double confidence = strtod(printed, NULL);
    return row->status == ROW_LABELLED && confidence >= filter->least_confidence &&
           confidence <= filter->most_confidence;
}

static bool passes(const ExportFilter *filter, const Wanted *wanted, const ResultRow *row) {
    bool has_slot = filter->slots->count == 0;
    for (int i = 0; !has_slot && i < row->slot_count; i++)
        has_slot = wanted->slots.items[row->slot_labels[i]];
    return has_slot && (filter->statuses->count == 0 || wanted->statuses.items[row->status]) &&
           (filter->intents->count == 0 || (row->intent != NONE && wanted->intents.items[row->intent])) &&
           has_confidence(filter, row);
}

static bool check_pairing(const ConllWriter *writer, Error *error) {
    if (writer->unpaired > 0 && writer->paired == 0)
        return FAIL(error, "no row has the text of a row of the gold data; annotate that same data");
    if (writer->unpaired > 0)
        log_warning("%" PRId64 " row%s left out, for want of gold data with the same text", writer->unpaired,
                    writer->unpaired == 1 ? " is" : "s are");
    return true;
}

bool export_result(Result *result, const ExportOptions *options, int descriptor, const char *path,
                   Error *error) {
    enum { FLUSH_BYTES = 64 << 10 };
    const ExportFormat *format = find_format(options->format, error);
    const int64_t rows = result_header_rows(&result->header);
    Exporter exporter = {.header = &result->header};
    Wanted wanted = {0};
    bool ok = format != NULL && find_wanted(&wanted, &options->filter, &result->header, error);
    const Str preamble = str_from(ok ? format->preamble : "");
    buffer_append(&exporter.out,
                  str_after(preamble, options->without_mark && str_starts_with(preamble, MARK) ? 3 : 0));
    if (options->gold != NULL)
        conll_writer_set_gold(&exporter.conll, options->gold);
    for (int64_t index = 0; ok && index < rows; index++) {
        ResultRow row;
        ok = result_row(result, index, &row, error);
        if (ok && passes(&options->filter, &wanted, &row))
            format->write(&exporter, &row);
        if (ok && exporter.out.count >= FLUSH_BYTES) {
            ok = file_write_all(descriptor, buffer_str(&exporter.out), path, error);
            exporter.out.count = 0;
        }
    }
    ok = ok && check_pairing(&exporter.conll, error) &&
         file_write_all(descriptor, buffer_str(&exporter.out), path, error);
    conll_writer_free(&exporter.conll);
    VECTOR_FREE(exporter.out);
    VECTOR_FREE(exporter.cell);
    VECTOR_FREE(wanted.intents);
    VECTOR_FREE(wanted.slots);
    VECTOR_FREE(wanted.statuses);
    return ok;
}
