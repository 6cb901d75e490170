/* What the reader does for its formats. */
#include <inttypes.h>
#include <math.h>

#include "base/file.h"
#include "base/utf8.h"
#include "read/format.h"

/* Sets `*repaired` if anything was lost. */
static Str repair(const Reader *reader, Arena *arena, Str bytes, bool *repaired) {
    if (utf8_valid_prefix(bytes) == bytes.size)
        return bytes;
    Buffer copy = {0};
    *repaired |= !decoder_mend(source_decoder(reader->source), bytes, &copy);
    return arena_keep(arena, &copy);
}

void reader_start_row(Reader *reader) {
    arena_reset(&reader->arena);
    reader->first_line = reader->line;
    reader->text = reader->id = reader->fault = reader->intent = STR("");
    reader->carried = NULL;
    reader->spans.count = 0;
    reader->dialect = DIALECT_PLAIN;
    reader->turn = (TurnFacts){.start.seconds = NAN, .end = NAN, .order = NAN};
    reader->repaired = reader->slots_known = reader->marked_up = reader->left_out = false;
}

Str reader_repair_aside(Reader *reader, Str bytes) {
    return repair(reader, &reader->arena, bytes, &(bool){false});
}

Str reader_repair(Reader *reader, Str bytes) {
    return repair(reader, &reader->arena, bytes, &reader->repaired);
}

Str reader_repair_document(Reader *reader, Str bytes) {
    return repair(reader, &reader->document, bytes, &reader->document_repaired);
}

bool reader_line(Reader *reader, Str *line) {
    const char *fault = NULL;
    if (!source_line(reader->source, line, &fault))
        return false;
    reader->line++;
    if (!reader->skimming) {
        reader->text = *line = reader_repair(reader, *line);
        reader->fault = fault != NULL ? str_from(fault) : reader->fault;
    }
    return true;
}

__attribute__((format(printf, 2, 0))) static Str print(Arena *arena, const char *format, va_list arguments) {
    Buffer text = {0};
    buffer_vprintf(&text, format, arguments);
    return arena_keep(arena, &text);
}

bool reader_reject(Reader *reader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (reader->fault.size == 0)
        reader->fault = reader_repair_aside(reader, print(&reader->arena, format, arguments));
    va_end(arguments);
    return false;
}

void reader_add_rejected(Reader *reader, int64_t line, Str raw, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const Str message = print(&reader->document, format, arguments);
    va_end(arguments);
    const Str reason = str_slice(message, 0, utf8_valid_prefix(message));
    VECTOR_PUSH(reader->records,
                (Record){.line = line, .reason = reason, .raw = arena_str(&reader->document, raw)});
}

void reader_note_role(Reader *reader, int role, const Json *field) {
    if (reader->role_names != NULL && reader->role_names[role].count == 0 && field != NULL)
        buffer_append(&reader->role_names[role], field->key);
}

bool reader_fail(Reader *reader, int64_t line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    reader->failed = true;
    error_set(&reader->error, STATUS_PARTIAL, "%s:%" PRId64 ": %s", reader->path, line,
              print(&reader->arena, format, arguments).data);
    va_end(arguments);
    return false;
}

bool companion_open(const Reader *reader, const char *path, Source **source, Error *error) {
    static const char *const SUFFIXES[] = {"", ".gz", ".zst"};
    bool ok = true;
    for (size_t i = 0; ok && *source == NULL && i < COUNT_OF(SUFFIXES); i++) {
        char *name = str_format("%s%s", path, SUFFIXES[i]);
        ok = !path_exists(name) || (*source = source_open(name, -1, reader->options.encoding, error)) != NULL;
        free(name);
    }
    return ok;
}

void reader_add_to_layout(Reader *reader, const void *bytes, size_t size) {
    reader->layout = str_hash((Str){bytes, size}, reader->layout);
}
