/* Moving rows between batches, and through bytes. */
#ifndef RETAG_BATCH_COPY_H
#define RETAG_BATCH_COPY_H

#include "batch/batch.h"

/* Each appends to `to`, which is another batch than `from`. */
void batch_append(Batch *to, const Batch *from, Range rows);
void batch_append_row(Batch *to, const Batch *from, int row);
void batch_append_all(Batch *to, const Batch *from);
void batch_append_listed(Batch *to, const Batch *from, const IntVector *rows);

/* Sets those columns of a row, which have not been set as far as that. */
void batch_copy_set(Batch *to, int to_row, const Batch *from, int from_row, ColumnSet set);

/* Keeps the listed rows, in that order; and the reverse, which moves row i to places[i]. */
void batch_gather(Batch *batch, const IntVector *rows);
void batch_scatter(Batch *batch, const IntVector *places);

/* Keeps the marked rows, and appends the others to `rest` unless that is NULL. */
void batch_keep(Batch *batch, const bool *marked, Batch *rest);

/* Packed bytes are this, and then the arrays in the same order. Numbers stay those of the batch's legend. */
enum { ARRAY_ENDS, ARRAY_ITEMS, ARRAY_KINDS };

typedef struct {
    uint32_t rows;
    uint32_t bytes[COLUMN_COUNT][ARRAY_KINDS];
} PackedLayout;

size_t packed_offset(const PackedLayout *layout, Column column, int array); /* from the layout's start */
size_t packed_size(const PackedLayout *layout);

/* Appends to `bytes`. It first writes COLUMN_FIELDS into COLUMN_CARRIED. */
PackedLayout batch_pack(Batch *batch, Buffer *bytes);

/* Takes one packed batch off `bytes`, and appends its rows. */
void batch_unpack(Batch *batch, Str *bytes);

/* The same for one row, in few bytes. COLUMN_FIELDS must have been printed. */
void batch_pack_row(const Batch *batch, int row, Buffer *bytes);
void batch_unpack_row(Batch *batch, Str *bytes);

#endif
