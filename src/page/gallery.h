/* The rows that a page shows. Each group, such as an intent, keeps the distinct texts with the lowest
 * hashes. That is a fair sample, whatever the order of the rows, and rare groups are never crowded out. */
#ifndef RETAG_PAGE_GALLERY_H
#define RETAG_PAGE_GALLERY_H

#include "label/attention.h"
#include "page/sources.h"

static inline bool row_has_wrong_intent(const Batch *batch, int row) {
    const Str gold = batch_intent(batch, SET_GOLD, row);
    return gold.size > 0 && !str_equal(gold, batch_intent(batch, SET_PREDICTED, row));
}

typedef struct Gallery Gallery;

/* `groups` is about how many there will be. The rows' legend must outlive it. */
Gallery *gallery_create(int groups, Legend *legend);
void gallery_destroy(Gallery *gallery);
void gallery_offer(Gallery *gallery, int group, const Batch *batch, int row);

/* Page data: the groups' rows in turn, up to about so many bytes. `attender` may be NULL. */
void gallery_write(JsonWriter *json, Gallery *gallery, Attender *attender, size_t bytes);

#endif
