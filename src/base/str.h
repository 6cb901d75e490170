/* Byte strings: borrowed slices (Str) and owned, growable buffers (Buffer). Both may hold NUL. */
#ifndef RETAG_BASE_STR_H
#define RETAG_BASE_STR_H

#include <stdarg.h>
#include <stdint.h>

#include "base/error.h"
#include "base/memory.h"

typedef struct {
    const char *data;
    size_t size;
} Str;

typedef VECTOR(char) Buffer;
typedef VECTOR(Str) StrVector;

#define STR(literal) ((Str){literal, sizeof(literal) - 1})
#define STR_OF(object) ((Str){(const char *)&(object), sizeof(object)}) /* its bytes */
/* The two arguments of "%.*s". STR_BRIEF is for quoting users' text in a message. */
#define STR_ARGS(str) (int)(str).size, (str).size > 0 ? (str).data : ""
#define STR_BRIEF(str) STR_ARGS(str_brief(str))

static inline Str str_from(const char *text) {
    return (Str){text, text != NULL ? strlen(text) : 0};
}

static inline Str str_slice(Str str, size_t start, size_t end) {
    return (Str){start > 0 ? str.data + start : str.data, end - start};
}

static inline Str str_after(Str str, size_t start) {
    return str_slice(str, start, str.size);
}

static inline bool str_equal(Str a, Str b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool str_is(Str str, const char *text) {
    return str_equal(str, str_from(text));
}

static inline bool ascii_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool ascii_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool ascii_is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline char ascii_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c);
}

int str_compare(Str a, Str b);                       /* bytewise */
int str_compare_items(const void *a, const void *b); /* the same, for qsort */
bool str_equal_caseless(Str a, Str b);               /* ASCII letters only */
bool str_starts_with(Str str, const char *prefix);
bool str_ends_with(Str str, const char *suffix);
Str str_trim(Str str);
Str str_brief(Str str); /* at most 80 bytes of the first line, cut between characters */

/* The position of the first match, or str.size. */
size_t str_find(Str str, char c);
size_t str_search(Str str, const char *needle);

size_t str_count(Str str, char c);

/* Takes the next piece off `rest`; false once there is none. "a," has the pieces "a" and "". */
bool str_next_piece(Str *rest, char separator, Str *piece);
bool str_next_word(Str *rest, Str *word); /* pieces between runs of white space */

/* Takes an object's bytes off `rest`, which must have them unless it is empty. Then it returns false. */
static inline bool str_next_object(Str *rest, void *object, size_t size) {
    if (rest->size == 0)
        return false;
    memcpy(object, rest->data, size);
    *rest = str_after(*rest, size);
    return true;
}

#define STR_NEXT(rest, object) str_next_object(rest, &(object), sizeof(object))

bool str_to_integer(Str str, int64_t *value);
bool str_to_number(Str str, double *value); /* finite numbers only */

/* Whether so few edits (insert, delete, replace, swap neighbours) turn one into the other. For a small
 * number. */
bool str_is_within(Str a, Str b, int edits);
uint64_t str_hash(Str str, uint64_t seed);                /* the same on every machine and in every release */
char *str_copy(Str str);                                  /* NUL-terminated; the caller frees it */
char *str_format(const char *format, ...) PRINTF_LIKE(1); /* the caller frees it */

static inline Str buffer_str(const Buffer *buffer) {
    return (Str){buffer->items != NULL ? buffer->items : "", buffer->count};
}

static inline void buffer_append(Buffer *buffer, Str str) {
    VECTOR_APPEND(*buffer, str.data, str.size);
}

static inline void buffer_append_bytes(Buffer *buffer, const void *bytes, size_t size) {
    VECTOR_APPEND(*buffer, bytes, size);
}

static inline void buffer_push(Buffer *buffer, char c) {
    VECTOR_PUSH(*buffer, c);
}

void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
const char *buffer_terminated(Buffer *buffer); /* valid until the buffer changes */

#endif
