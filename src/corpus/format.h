/* What a format implements, and what the reader gives it to work with. */
#ifndef RETAG_CORPUS_FORMAT_H
#define RETAG_CORPUS_FORMAT_H

#include "corpus/reader.h"
#include "corpus/source.h"

typedef struct {
    const char *name;
    const char *suffixes;         /* of its files' names, separated by spaces */
    bool (*recognise)(Str start); /* from the content, where the name says nothing; may be NULL */
    bool (*open)(Reader *reader, Error *error); /* may be NULL */
    bool (*next)(Reader *reader, Row *row);     /* as reader_next; `row` is blank but for its line */
    void (*close)(void *state);                 /* may be NULL */
} Format;

extern const Format FORMAT_TEXT, FORMAT_CSV, FORMAT_TSV, FORMAT_JSONL, FORMAT_SEQ;

struct Reader {
    char *path;
    ReadOptions options;
    const Format *format;
    void *state; /* the format's own */
    Source *source;
    int64_t line;    /* the next to be read */
    uint64_t layout; /* a hash of the format and the header */
    bool failed;     /* the format found the file broken, as `error` says */
    Error error;
    Arena arena; /* for the current row */
    Buffer scratch;
    SpanVector spans;
};

/* Takes a line as valid UTF-8; false at the end. A line that is not whole rejects the row. */
bool reader_line(Reader *reader, Row *row, Str *line);

Str reader_repair(Reader *reader, Row *row, Str bytes);

/* The first reason stands. Returns false. */
bool reader_reject(Reader *reader, Row *row, const char *format, ...) PRINTF_LIKE(3);

#endif
