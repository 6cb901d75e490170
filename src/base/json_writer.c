#include "base/json_writer.h"

#include <math.h>
#include <stdio.h>
#include <yajl/yajl_gen.h>

#include "base/utf8.h"

/* YAJL prints each escape by itself. Results and their hashes hold control characters as \n, \t or \u00xx in
 * lower case, so its other spellings are changed to that. */
static void print_escape(Buffer *out, Str escape) {
    const Str respelt = str_is(escape, "\\b")   ? STR("\\u0008")
                        : str_is(escape, "\\f") ? STR("\\u000c")
                        : str_is(escape, "\\r") ? STR("\\u000d")
                                                : escape;
    for (size_t i = 0; i < respelt.size; i++)
        buffer_push(out, ascii_lower(respelt.data[i]));
}

static void print(void *context, const char *data, size_t size) {
    const JsonWriter *json = context;
    Str text = {data, size};
    if (size > 0 && data[0] == '\\') {
        print_escape(json->out, text);
        return;
    }
    for (size_t at = 0; json->for_html && (at = str_find(text, '<')) < text.size;
         text = str_after(text, at + 1)) {
        buffer_append(json->out, str_slice(text, 0, at));
        buffer_append(json->out, STR("\\u003c"));
    }
    buffer_append(json->out, text);
}

static void generate_string(JsonWriter *json, Str text) {
    Buffer repaired = {0};
    if (utf8_valid_prefix(text) < text.size) {
        utf8_repair(&repaired, text);
        text = buffer_str(&repaired);
    }
    yajl_gen_string(json->generator, (const unsigned char *)(text.size > 0 ? text.data : ""), text.size);
    VECTOR_FREE(repaired);
}

static void start_value(JsonWriter *json, Str key) {
    if (json->depth == 0) {
        json->generator = yajl_gen_alloc(NULL);
        yajl_gen_config(json->generator, yajl_gen_print_callback, print, json);
    } else if (json->open[json->depth - 1].kind == JSON_OBJECT) {
        generate_string(json, key);
    }
}

static void end_value(JsonWriter *json) {
    if (json->depth == 0)
        yajl_gen_free(json->generator);
}

static void open_container(JsonWriter *json, Str key, JsonKind kind) {
    start_value(json, key);
    json->open[json->depth].kind = kind;
    json->open[json->depth++].start = json->out->count;
    (kind == JSON_OBJECT ? yajl_gen_map_open : yajl_gen_array_open)(json->generator);
}

void json_open(JsonWriter *json, const char *key, JsonKind kind) {
    open_container(json, str_from(key), kind);
}

void json_close(JsonWriter *json) {
    (json->open[--json->depth].kind == JSON_OBJECT ? yajl_gen_map_close
                                                   : yajl_gen_array_close)(json->generator);
    end_value(json);
}

bool json_has_room(const JsonWriter *json) {
    return json->list_bytes == 0 || json->out->count - json->open[json->depth - 1].start < json->list_bytes;
}

/* Numbers, booleans and verbatim values go out as they are written. */
static void put_scalar(JsonWriter *json, Str key, JsonKind kind, Str text) {
    start_value(json, key);
    if (kind == JSON_STRING)
        generate_string(json, text);
    else if (kind == JSON_NULL)
        yajl_gen_null(json->generator);
    else
        yajl_gen_number(json->generator, text.data, text.size);
    end_value(json);
}

void json_put_whole_text(JsonWriter *json, const char *key, Str text) {
    put_scalar(json, str_from(key), JSON_STRING, text);
}

void json_put_text(JsonWriter *json, const char *key, Str text) {
    const size_t end = json->text_limit > 0 ? utf8_skip(text, 0, json->text_limit) : text.size;
    Buffer cut = {0};
    if (end < text.size) {
        buffer_append(&cut, str_slice(text, 0, end));
        buffer_append(&cut, STR("…"));
    }
    json_put_whole_text(json, key, end < text.size ? buffer_str(&cut) : text);
    VECTOR_FREE(cut);
}

void json_put_text_or_null(JsonWriter *json, const char *key, Str text) {
    if (text.size > 0)
        json_put_text(json, key, text);
    else
        put_scalar(json, str_from(key), JSON_NULL, text);
}

void json_put_lines(JsonWriter *json, const char *key, Str text) {
    json_open(json, key, JSON_ARRAY);
    for (Str line; json_has_room(json) && text.size > 0 && str_next_piece(&text, '\n', &line);)
        json_put_text(json, NULL, line);
    json_close(json);
}

void json_put_integer(JsonWriter *json, const char *key, int64_t value) {
    start_value(json, str_from(key));
    yajl_gen_integer(json->generator, value);
    end_value(json);
}

static void put_printed(JsonWriter *json, const char *key, double value, char *printed) {
    put_scalar(json, str_from(key), isfinite(value) ? JSON_NUMBER : JSON_NULL, str_from(printed));
    free(printed);
}

void json_put_real(JsonWriter *json, const char *key, double value) {
    put_printed(json, key, value, str_format("%.6g", value));
}

void json_put_fixed(JsonWriter *json, const char *key, double value, int decimals) {
    put_printed(json, key, value, str_format("%.*f", decimals, value));
}

static void put_tree(JsonWriter *json, Str key, const Json *value) {
    if (value->kind != JSON_ARRAY && value->kind != JSON_OBJECT) {
        put_scalar(json, key, value->kind, value->text);
        return;
    }
    open_container(json, key, value->kind);
    for (const Json *child = value->child; child != NULL; child = child->next)
        put_tree(json, child->key, child);
    json_close(json);
}

void json_put_value(JsonWriter *json, const char *key, const Json *value) {
    put_tree(json, str_from(key), value);
}

void json_write(Buffer *out, const Json *value) {
    JsonWriter json = {.out = out};
    json_put_value(&json, NULL, value);
}
