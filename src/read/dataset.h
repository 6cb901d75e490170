/* Labelled data, held in memory. */
#ifndef RETAG_READ_DATASET_H
#define RETAG_READ_DATASET_H

#include "read/reader.h"

typedef struct {
    Str text;
    Labels labels;
    bool slots_known; /* false where the data gives only intents */
    const char *path;
    int64_t line;
} Example;

/* A view of examples, whose strings belong to a Dataset. */
typedef VECTOR(Example) Examples;

/* All zeros is empty. */
typedef struct {
    Examples examples;
    Arena arena;
} Dataset;

/* Skips blank rows, and bad ones with a warning. Fails if too many are bad, or none is left. */
bool dataset_load(Dataset *dataset, const StrVector *names, const ReadOptions *options, Error *error);
void dataset_free(Dataset *dataset);

/* Cuts each joined intent, a#b, down to its first label. */
void examples_keep_first_intent(Examples *examples);

/* By content as it was read, so that moving a corpus changes nothing and editing it does. */
uint64_t examples_hash(const Examples *examples, uint64_t hash);

#endif
