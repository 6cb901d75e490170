/* Page data that several parts write. */
#ifndef RETAG_PAGE_PUT_H
#define RETAG_PAGE_PUT_H

#include "batch/labels.h"
#include "page/sources.h"

static inline size_t page_room(const JsonWriter *json) {
    return DATA_TOTAL_BYTES - MIN(json->out->count, (size_t)DATA_TOTAL_BYTES);
}

void page_put_name(JsonWriter *json, const char *key, Str name); /* cut shorter than a text */

/* Those that start within what the writer shows of the row's text. */
void page_put_slots(JsonWriter *json, const Batch *batch, int row);

#endif
