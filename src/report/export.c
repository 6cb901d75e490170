#include "report/export.h"

#include <inttypes.h>

#include "base/file.h"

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
    size_t end = 0;
    buffer_push(out, '[');
    for (int i = 0; i < row->slot_count; i++) {
        const size_t start =
            utf8_skip(row->text, end, row->slot_starts[i] - (i > 0 ? row->slot_ends[i - 1] : 0));
        end = utf8_skip(row->text, start, row->slot_ends[i] - row->slot_starts[i]);
        add_member(out,
                   i > 0 ? ",{\"label\":" : "{\"label\":", dict_key(&header->slots, row->slot_labels[i]));
        buffer_printf(out, ",\"start\":%d,\"end\":%d", row->slot_starts[i], row->slot_ends[i]);
        add_member(out, ",\"text\":", str_slice(row->text, start, end));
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
    if (row->gave_up_count > 0) {
        buffer_append(out, STR(",\"gave_up\":"));
        add_rules(out, header, row->gave_up, row->gave_up_count);
    }
    buffer_append(out, row->flags & FLAG_REPAIRED ? STR(",\"repaired\":true}\n") : STR("}\n"));
}

/* A spreadsheet would run a cell that starts with one of these as a formula. A leading apostrophe
 * keeps it text; one is also added where the text already looks guarded, so that it can be undone. */
static bool needs_guard(Str text) {
    while (str_starts_with(text, "'"))
        text = str_after(text, 1);
    return text.size > 0 && text.data[0] != '\0' && strchr("=+-@\t\r", text.data[0]) != NULL;
}

static void add_cell(Buffer *out, Str text, char end) {
    bool quoted = false;
    for (size_t i = 0; i < text.size; i++)
        quoted |= strchr(",;\"\t\r\n", text.data[i]) != NULL;
    buffer_append(out, quoted ? STR("\"") : STR(""));
    buffer_append(out, needs_guard(text) ? STR("'") : STR(""));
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

static void add_without_spaces(Buffer *out, Str text) {
    for (size_t i = 0; i < text.size; i++)
        buffer_push(out, (char)((unsigned char)text.data[i] <= ' ' ? '_' : text.data[i]));
}

/* Comments, then a token and its tag on each line, then an empty line. */
static void write_conll(Exporter *exporter, const ResultRow *row) {
    const ResultHeader *header = exporter->header;
    const Text *text = &exporter->text;
    Buffer *out = &exporter->out;
    buffer_append(out, STR("# id = "));
    add_without_spaces(out, id_of(exporter, row));
    if (row->intent != NONE)
        buffer_printf(out, "\n# intent = %s", intent_of(header, row).data);
    if (row->status != ROW_LABELLED)
        buffer_printf(out, "\n# status = %s", ROW_STATUS_NAMES[row->status]);
    buffer_push(out, '\n');
    text_set(&exporter->text, row->status == ROW_LABELLED ? row->text : STR(""));
    for (int token = 0, slot = 0, previous = NONE; token < text_length(text); token++) {
        const Range bytes = text->tokens.items[token].bytes;
        const Range origin = text_origin_of_bytes(text, bytes);
        while (slot < row->slot_count && row->slot_ends[slot] <= origin.start)
            slot++;
        const bool inside = slot < row->slot_count && row->slot_starts[slot] < origin.end;
        buffer_append(out, str_slice(buffer_str(&text->normal), (size_t)bytes.start, (size_t)bytes.end));
        buffer_append(out, !inside ? STR(" O") : slot == previous ? STR(" I-") : STR(" B-"));
        add_without_spaces(out, inside ? dict_key(&header->slots, row->slot_labels[slot]) : STR(""));
        buffer_push(out, '\n');
        previous = inside ? slot : NONE;
    }
    buffer_push(out, '\n');
}

static const ExportFormat FORMATS[] = {
    {"jsonl", "", write_jsonl},
    {"csv", "id,file,line,text,status,reason,intent,confidence,slots,rules,columns\r\n", write_csv},
    {"conll", "", write_conll},
};

const ExportFormat *export_format(const char *name, Error *error) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (strcmp(FORMATS[i].name, name) == 0)
            return &FORMATS[i];
    error_set(error, STATUS_USAGE, "unknown export format \"%s\"; use jsonl, csv or conll", name);
    return NULL;
}

bool export_result(Result *result, const ExportFormat *format, int descriptor, const char *path,
                   Error *error) {
    enum { FLUSH_BYTES = 64 << 10 };
    Exporter exporter = {.header = &result->header};
    const int64_t rows = result_header_rows(&result->header);
    bool ok = true;
    buffer_append(&exporter.out, str_from(format->preamble));
    for (int64_t index = 0; ok && index < rows; index++) {
        ResultRow row;
        ok = result_row(result, index, &row, error);
        if (ok)
            format->write(&exporter, &row);
        if (ok && exporter.out.count >= FLUSH_BYTES) {
            ok = file_write_all(descriptor, buffer_str(&exporter.out), path, error);
            exporter.out.count = 0;
        }
    }
    ok = ok && file_write_all(descriptor, buffer_str(&exporter.out), path, error);
    VECTOR_FREE(exporter.out);
    VECTOR_FREE(exporter.cell);
    text_free(&exporter.text);
    return ok;
}
