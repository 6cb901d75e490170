/* Writes the JSON that a page carries. It is safe inside a script element, and bounded: strings are cut,
 * and each list stops at a budget. Commas are put in as needed; `key` is NULL inside a list. */
#ifndef RETAG_PAGE_DATA_H
#define RETAG_PAGE_DATA_H

#include "base/str.h"

enum {
    DATA_TEXT_LIMIT = 500,      /* code points */
    DATA_LIST_BYTES = 160000,   /* a page has a dozen lists besides its examples */
    DATA_TOTAL_BYTES = 4500000, /* the examples take what is left of this */
};

void data_open(Buffer *out, const char *key, char bracket);
void data_close(Buffer *out, char bracket);
void data_number(Buffer *out, const char *key, double number); /* null unless it is finite */
void data_count(Buffer *out, const char *key, int64_t count);
void data_text(Buffer *out, const char *key, Str text);     /* cut at DATA_TEXT_LIMIT, with an ellipsis */
void data_document(Buffer *out, const char *key, Str text); /* whole */
void data_lines(Buffer *out, const char *key, Str text);    /* as a list */
void data_json(Buffer *out, const char *key, Str json);     /* any other JSON, bounded likewise */

/* Whether a list that began at `start` may take another item. */
static inline bool data_has_room(const Buffer *out, size_t start) {
    return out->count - start < DATA_LIST_BYTES;
}

#endif
