/* Masks all of a call but its texts: the ids, speakers and carried columns. */
#ifndef RETAG_LABEL_MASKED_COLUMNS_H
#define RETAG_LABEL_MASKED_COLUMNS_H

#include "base/json.h"
#include "label/veil.h"

/* All zeros but the veil and `kept` is empty. */
typedef struct {
    Veil *veil;
    const StrVector *kept;
    Dict keys; /* of any call */
    VECTOR(uint32_t) key_signs;
    StrVector masked_keys;
    Arena key_arena;
    Dict values; /* of this call, each after its place and its key's signs */
    StrVector masked_values;
    Dict speakers; /* of this call, that have masks */
    Buffer scratch;
} ColumnMasker;

/* Once the call's turns have been heard. Sets COLUMN_ID, COLUMN_CALL, COLUMN_SPEAKER and COLUMN_FIELDS in the
 * same rows of `masks`. */
void column_masker_run(ColumnMasker *masker, Batch *batch, Range call, Batch *masks);
void column_masker_free(ColumnMasker *masker);

#endif
