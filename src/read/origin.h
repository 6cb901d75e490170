/* What a JSON or YAML document gives the records that are found in it. */
#ifndef RETAG_READ_ORIGIN_H
#define RETAG_READ_ORIGIN_H

#include "read/format.h"

typedef struct {
    Reader *reader;
    const Json *document;
    int64_t line;         /* on which the parsed text starts */
    int64_t offset;       /* in the file, if an earlier document ends on that line; else 0 */
    bool is_file;         /* the file is no list of documents, and this is its first */
    bool is_turn;         /* the file is a list of one call's turns */
    bool in_milliseconds; /* the times of those turns are */

    /* Of a document that lies inside another. */
    bool is_inner;
    const Json *inherited; /* as origin_inherit gives them */
    Str suffix;            /* which tells its name from those of the others there */
} Origin;

/* For a call that has no id: the file's name, then whatever tells the document from the others in it. */
Str origin_name(const Origin *origin);

bool origin_is_flat(const Json *value); /* it holds no list or object */

/* Adds a record to the reader's. `place` is the part of the document that it was made from. */
void origin_add(const Origin *origin, const Json *place, Record record);
void origin_reject(const Origin *origin, const Json *place, const char *reason);

/* The members of `object` that its rows repeat, and then `outer`, linked by `next`. Lists, large values and
 * `skipped` stay behind. */
const Json *origin_inherit(const Origin *origin, const Json *object, const Json *skipped, const Json *outer);

#endif
