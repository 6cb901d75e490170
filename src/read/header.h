/* Finds a table's header and separator in the start of its file. */
#ifndef RETAG_READ_HEADER_H
#define RETAG_READ_HEADER_H

#include "read/options.h"

typedef struct {
    bool found;   /* otherwise the rest describes the first line that is not blank */
    size_t start; /* of the header, past any title */
    char separator;
    bool padded;
    size_t columns;
    bool regular; /* rows follow it, and nearly all have as many cells */
} Header;

/* The header is the first line with a name for the text. `usual` is the separator to try first. */
Header header_find(Str start, char usual, const ReadOptions *options);

#endif
