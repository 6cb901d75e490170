/* How input files are to be read. */
#ifndef RETAG_READ_OPTIONS_H
#define RETAG_READ_OPTIONS_H

#include "base/arena.h"
#include "base/dict.h"

/* Borrows everything it points to. NULL means: detect it, or do without. */
typedef struct {
    const char *format, *encoding;
    const char *copy;   /* a decompressed copy, to be read in the place of the file */
    const char *header; /* for a table that has none: its columns' names, separated by commas */
    const char *text_column, *id_column, *intent_column, *slots_column;
    const char *call_column, *speaker_column, *time_column, *reason_column; /* each may be "none" */
    const char *intent_separator; /* what the files write for the # in a#b */
    const StrVector *where;       /* each COLUMN=VALUE or COLUMN!=VALUE */
    const Dict *speakers;         /* the names that the rules know, which `where` takes for their party */
    const IntVector *parties;     /* by speaker */
    bool where_is_shared;         /* each condition applies to the files that have its column */
    bool calls_span_files;
    bool may_be_empty; /* a folder may hold no files */
    bool day_first;    /* 3/4 is the third of April */
    bool whole_calls;  /* the turns that `where` leaves out still come, as context */
    bool labelled;     /* read intents and slots; otherwise they are ordinary columns and text */
    bool bare;         /* the other columns are not carried */
    bool confidential; /* messages name none of the file's columns, which may be a row's text */
    bool is_peeking;   /* messages do not point to `retag peek` */
} ReadOptions;

static inline size_t where_count(const ReadOptions *options) {
    return options->where != NULL ? options->where->count : 0;
}

/* Appends a `key = value` line for each option that is set. Equal text means equal rows. */
void read_options_describe(const ReadOptions *options, Buffer *text);

#endif
