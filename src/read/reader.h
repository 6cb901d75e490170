/* Reads any input format as a stream of rows. docs/formats.md describes the formats. */
#ifndef RETAG_READ_READER_H
#define RETAG_READ_READER_H

#include "base/arena.h"
#include "base/span.h"

/* Borrows everything it points to. NULL means: detect it, or do without. */
typedef struct {
    const char *format, *encoding;
    const char *header; /* for a table that has none: its columns' names, separated by commas */
    const char *text_column, *id_column, *intent_column, *slots_column;
    const char *intent_separator; /* what the files write for the # in a#b */
    const StrVector *where;       /* each COLUMN=VALUE or COLUMN!=VALUE */
    bool labelled;                /* read intents and slots; otherwise they are ordinary columns and text */
    bool confidential;            /* messages name none of the file's columns, which may be a row's text */
} ReadOptions;

bool read_options_check(const ReadOptions *options, Error *error);

/* Appends a `key = value` line for each option that is set. Equal text means equal rows. */
void read_options_describe(const ReadOptions *options, Buffer *text);

/* Every string is valid UTF-8. */
typedef struct {
    int64_t line; /* where it starts, from 1 */
    Str text, id;
    Str columns;   /* the other columns as a JSON object, or empty */
    Str reason;    /* why it is rejected, or empty. A rejected row's text is the record as written */
    bool repaired; /* bytes that were not UTF-8 became U+FFFD */
    Labels labels;
    bool slots_known; /* the format says that it has no slots besides labels.spans */
    bool marked_up;   /* its spans were written inside its text */
} Row;

/* Between two rows. */
typedef struct {
    int64_t offset, line;
    int64_t row;                /* among the rows of the document that starts there */
    int64_t last_line, on_line; /* the line of the row before, and how many rows have begun on it */
} Position;

int position_compare(Position a, Position b); /* in one file */

typedef struct Reader Reader;

/* Reads the first `size` bytes, or all if that is negative. Returns NULL on failure: with
 * STATUS_PARTIAL if this one file is unreadable, and another status if the options do not fit it. */
Reader *reader_open(const char *path, int64_t size, const ReadOptions *options, Error *error);
void reader_close(Reader *reader);

/* False at the end. The row lasts until the next call. With NULL it only finds the row's end. */
bool reader_next(Reader *reader, Row *row);

/* For the end of a pass over the whole file. Warns of what had to be guessed. Fails as reader_open does:
 * with STATUS_PARTIAL if the rows ended early, and another status if the options fitted none of them. */
bool reader_check(const Reader *reader, Error *error);

/* For unlabelled reading. A seek goes forwards, to a position that a reader of the same file gave. */
Position reader_position(const Reader *reader);
void reader_seek(Reader *reader, Position position);

/* A hash of all that decides the rows since the last call or seek: format, header and records. */
uint64_t reader_take_hash(Reader *reader);

#endif
