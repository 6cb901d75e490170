/* The rows that a page shows. Each group, such as an intent, keeps the distinct texts with the lowest
 * hashes. That is a fair sample, whatever the order of the rows, and rare groups are never crowded out. */
#ifndef RETAG_PAGE_GALLERY_H
#define RETAG_PAGE_GALLERY_H

#include "label/attention.h"
#include "read/dataset.h"
#include "store/block.h"

/* A row of a result, or an example that was labelled just now. Borrows everything. */
typedef struct {
    RowStatus status;
    Str id, file, text, reason, columns;
    Str slot_values; /* as in ResultRow */
    int64_t line;
    Labels labels;
    float confidence;
    const int *fired;
    int fired_count;
    const Example *gold; /* or NULL */
} ShownRow;

static inline bool row_has_wrong_intent(const ShownRow *row) {
    return row->gold != NULL && row->gold->labels.intent.size > 0 &&
           !str_equal(row->gold->labels.intent, row->labels.intent);
}

typedef struct Gallery Gallery;

/* `groups` is about how many there will be. The rules' names must outlive it. */
Gallery *gallery_create(int groups, const StrVector *rule_names);
void gallery_destroy(Gallery *gallery);
void gallery_offer(Gallery *gallery, int group, const ShownRow *row);

/* Page data: the groups' rows in turn, until the page is full. `attender` may be NULL. */
void gallery_write(Buffer *out, const Gallery *gallery, Attender *attender);

#endif
