#include "page/data.h"

#include <inttypes.h>
#include <math.h>

#include "base/json.h"
#include "base/utf8.h"

static void start_value(Buffer *out, const char *key) {
    if (out->count > 0 && VECTOR_LAST(*out) != '{' && VECTOR_LAST(*out) != '[')
        buffer_push(out, ',');
    if (key != NULL)
        buffer_printf(out, "\"%s\":", key);
}

void data_open(Buffer *out, const char *key, char bracket) {
    start_value(out, key);
    buffer_push(out, bracket);
}

void data_close(Buffer *out, char bracket) {
    buffer_push(out, bracket);
}

void data_number(Buffer *out, const char *key, double number) {
    start_value(out, key);
    if (isfinite(number))
        buffer_printf(out, "%.6g", number);
    else
        buffer_append(out, STR("null"));
}

void data_count(Buffer *out, const char *key, int64_t count) {
    start_value(out, key);
    buffer_printf(out, "%" PRId64, count);
}

/* Without a <, nothing can end the script element or open a comment in it. */
static void add_string(Buffer *out, Str text, Str ending) {
    Buffer valid = {0};
    Buffer quoted = {0};
    utf8_repair(&valid, text);
    buffer_append(&valid, ending);
    buffer_append_json(&quoted, buffer_str(&valid));
    for (size_t i = 0; i < quoted.count; i++)
        buffer_append(out, quoted.items[i] == '<' ? STR("\\u003c") : (Str){&quoted.items[i], 1});
    VECTOR_FREE(valid);
    VECTOR_FREE(quoted);
}

void data_document(Buffer *out, const char *key, Str text) {
    start_value(out, key);
    add_string(out, text, STR(""));
}

void data_text(Buffer *out, const char *key, Str text) {
    const size_t end = utf8_skip(text, 0, DATA_TEXT_LIMIT);
    start_value(out, key);
    add_string(out, str_slice(text, 0, end), end < text.size ? STR("…") : STR(""));
}

void data_lines(Buffer *out, const char *key, Str text) {
    const size_t start = out->count;
    data_open(out, key, '[');
    for (Str line; data_has_room(out, start) && text.size > 0 && str_next_piece(&text, '\n', &line);)
        data_text(out, NULL, line);
    data_close(out, ']');
}

/* Keys are retag's own, and need no escapes. */
static void add_value(Buffer *out, const char *key, const Json *value, Arena *arena) {
    const size_t start = out->count;
    const bool object = value->kind == JSON_OBJECT;
    if (value->kind == JSON_STRING) {
        data_text(out, key, value->text);
    } else if (object || value->kind == JSON_ARRAY) {
        data_open(out, key, object ? '{' : '[');
        for (const Json *item = value->child; item != NULL && (object || data_has_room(out, start));
             item = item->next)
            add_value(out, object ? arena_str(arena, item->key).data : NULL, item, arena);
        data_close(out, object ? '}' : ']');
    } else {
        start_value(out, key);
        json_write(out, value, NULL);
    }
}

void data_json(Buffer *out, const char *key, Str json) {
    Arena arena = {0};
    Buffer valid = {0};
    JsonFault fault;
    utf8_repair(&valid, json);
    const Json *value = json_parse(buffer_str(&valid), &arena, &fault);
    if (value != NULL)
        add_value(out, key, value, &arena);
    VECTOR_FREE(valid);
    arena_free(&arena);
}
