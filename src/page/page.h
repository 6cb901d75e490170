/* One HTML page that needs nothing else. It carries its facts as JSON, and the script in page/ draws
 * them, putting every string in as a text node. */
#ifndef RETAG_PAGE_PAGE_H
#define RETAG_PAGE_PAGE_H

#include "inspect/diff_pairs.h"
#include "model/model.h"
#include "read/dataset.h"
#include "store/sweep.h"

/* What it shows. Borrows everything, and anything but the title may be NULL. */
typedef struct {
    Str title;
    Result *results[SIDES];   /* a single result is the NEW one */
    const Model *labelled_by; /* the NEW result's model, for attention */
    const Model *model;
    const Sweep *sweep;
    const Examples *gold; /* scores the NEW result, or else the model */
    const char *time_column;
} Page;

/* Appends under 5 MB, whatever the input. */
bool page_write(Buffer *out, const Page *page, Error *error);

/* The files of page/, which the build puts into the program. */
extern const char PAGE_STYLE[], PAGE_SCRIPT[];

#endif
