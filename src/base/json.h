/* JSON as a tree in an arena. The parser is YAJL: it keeps \u0000 and the digits of long numbers,
 * which cJSON loses, and builds a tree 1.7 times as fast as Jansson. */
#ifndef RETAG_BASE_JSON_H
#define RETAG_BASE_JSON_H

#include "base/arena.h"

enum { JSON_DEPTH_LIMIT = 100, JSON_VALUE_LIMIT = 8000000 };

typedef enum {
    JSON_NULL,
    JSON_BOOLEAN,
    JSON_NUMBER,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT,
    JSON_VERBATIM, /* its text is JSON already; the parser never gives it */
} JsonKind;

typedef struct Json {
    JsonKind kind;
    int line; /* within the text that was parsed, from 0 */
    Str key;  /* within an object */
    Str text; /* a string's content, or a number or boolean as written; else empty */
    struct Json *child, *next;
} Json;

typedef struct {
    Str message;
    int line; /* from 0 */
} JsonFault;

/* `text` is valid UTF-8, and so is the result: half a surrogate pair becomes U+FFFD. Python's NaN and
 * Infinity read as null. Returns NULL if it is not one JSON value, and then says why in `fault`. */
const Json *json_parse(Str text, Arena *arena, JsonFault *fault);

/* The size of the value that starts `text`, going by brackets and quotes alone; text.size if it does not
 * end there. */
size_t json_extent(Str text);

const Json *json_member(const Json *object, const char *key); /* or NULL; `object` may be anything */
const Json *json_first(const Json *list);                     /* or NULL; `list` may be anything */
const Json *json_first_member(const Json *object);            /* likewise */
Str json_text(const Json *value);                             /* empty for NULL */

#define JSON_EACH(item, list) for (const Json *item = json_first(list); item != NULL; item = item->next)
#define JSON_EACH_MEMBER(member, object) \
    for (const Json *member = json_first_member(object); member != NULL; member = member->next)

const Json *json_of(Arena *arena, JsonKind kind, Str text); /* borrows `text` */
const Json *json_of_integer(Arena *arena, int64_t value);

/* A copy that borrows nothing. It leaves out `omitted`, which may be NULL, wherever that lies. */
Json *json_copy(Arena *arena, const Json *value, const Json *omitted);

/* Builds an object or a list, a value at a time. */
typedef struct {
    Arena *arena;
    Json *root, **tail;
} JsonMaker;

JsonMaker json_make(Arena *arena, JsonKind kind);
void json_add(JsonMaker *maker, Str key, const Json *value); /* shares its content; NULL adds nothing */
void json_add_text(JsonMaker *maker, const char *key, JsonKind kind, Str text); /* borrows `text` */

#endif
