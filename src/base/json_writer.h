/* Writes JSON, through YAJL. Every value takes its key first, which is NULL outside an object. */
#ifndef RETAG_BASE_JSON_WRITER_H
#define RETAG_BASE_JSON_WRITER_H

#include "base/json.h"

enum { JSON_WRITER_DEPTH = JSON_DEPTH_LIMIT + 20 };

/* Set `out`, and any bounds. It holds nothing to free once all that was opened is closed. */
typedef struct {
    Buffer *out;
    bool for_html;     /* no < is written, so the text is safe inside a script element */
    int text_limit;    /* code points, past which json_put_text cuts with an ellipsis; or 0 */
    size_t list_bytes; /* for json_has_room; or 0 */
    struct yajl_gen_t *generator;
    int depth;
    struct {
        JsonKind kind;
        size_t start;
    } open[JSON_WRITER_DEPTH];
} JsonWriter;

void json_open(JsonWriter *json, const char *key, JsonKind kind); /* JSON_OBJECT or JSON_ARRAY */
void json_close(JsonWriter *json);

/* Whether the innermost list may take another item. */
bool json_has_room(const JsonWriter *json);

/* Bytes that are not UTF-8 become U+FFFD. */
void json_put_text(JsonWriter *json, const char *key, Str text);
void json_put_whole_text(JsonWriter *json, const char *key, Str text);   /* never cut */
void json_put_text_or_null(JsonWriter *json, const char *key, Str text); /* null if it is empty */
void json_put_lines(JsonWriter *json, const char *key, Str text);        /* as a list */

void json_put_integer(JsonWriter *json, const char *key, int64_t value);
/* To 6 digits, or to so many decimals; null unless it is finite. */
void json_put_real(JsonWriter *json, const char *key, double value);
void json_put_fixed(JsonWriter *json, const char *key, double value, int decimals);
void json_put_value(JsonWriter *json, const char *key, const Json *value);

/* Appends one whole value. */
void json_write(Buffer *out, const Json *value);

#endif
