/* JSON as a tree in an arena. The parser is YAJL: it keeps \u0000 and the digits of long numbers,
 * which cJSON loses, and builds a tree 1.7 times as fast as Jansson. */
#ifndef RETAG_CORPUS_JSON_H
#define RETAG_CORPUS_JSON_H

#include "base/arena.h"

enum { JSON_DEPTH_LIMIT = 100 };

typedef enum { JSON_NULL, JSON_BOOLEAN, JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT } JsonKind;

typedef struct Json {
    JsonKind kind;
    Str key;  /* within an object */
    Str text; /* a string's content, or a number or boolean as written; else empty */
    struct Json *child, *next;
} Json;

/* `text` is valid UTF-8, and so is the result: half a surrogate pair becomes U+FFFD.
 * Returns NULL if it is not one JSON value, and then says why in `fault`. */
const Json *json_parse(Str text, Arena *arena, Str *fault);

const Json *json_member(const Json *object, const char *key); /* or NULL */
void json_write(Buffer *out, const Json *value);

#endif
