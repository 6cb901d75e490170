/* What a page shows, and how much of it. */
#ifndef RETAG_PAGE_SOURCES_H
#define RETAG_PAGE_SOURCES_H

#include "base/json_writer.h"
#include "inspect/diff_pairs.h"
#include "model/model.h"
#include "store/sweep.h"

enum {
    DATA_TEXT_LIMIT = 500,      /* code points */
    DATA_LIST_BYTES = 160000,   /* a page has a dozen lists besides its examples */
    DATA_TOTAL_BYTES = 4500000, /* the examples take what is left of this */
};

/* Borrows everything, and anything but the title may be NULL. */
typedef struct {
    Str title;
    Result *results[SIDES];   /* a single result is the NEW one */
    const Model *labelled_by; /* the NEW result's model, for attention */
    const Model *model;
    const Sweep *sweep;
    const Batch *gold; /* scores the NEW result, or else the model */
    const char *time_column;
} Page;

#endif
