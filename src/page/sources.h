/* What a page shows, and how much of it. */
#ifndef RETAG_PAGE_SOURCES_H
#define RETAG_PAGE_SOURCES_H

#include "base/json_writer.h"
#include "inspect/diff_pairs.h"
#include "model/model.h"
#include "store/sweep.h"

enum {
    DATA_TEXT_LIMIT = 500,            /* code points */
    DATA_NAME_LIMIT = 120,            /* likewise */
    DATA_LIST_BYTES = 160000,         /* a page has a dozen lists besides its examples */
    DATA_TOTAL_BYTES = 4400000,       /* the brief, or else the examples, take what is left of this */
    DATA_BESIDE_BRIEF_BYTES = 500000, /* for the examples */
};

/* Borrows everything, and any pointer but the last may be NULL. */
typedef struct {
    Str title;
    Result *results[SIDES];   /* a single result is the NEW one */
    const char *result_path;  /* of the NEW one */
    StrVector earlier;        /* the paths of earlier nights' results, the oldest first */
    Result *topics;           /* what discover made of the NEW result's rows */
    const Json *findings;     /* its account of them */
    const Model *labelled_by; /* the NEW result's model, for attention */
    const Model *model;
    const Sweep *sweep;
    const Batch *gold; /* scores the NEW result, or else the model */
    const char *time_column;
    const StrVector *split_columns; /* empty to choose them */
} Page;

#endif
