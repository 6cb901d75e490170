/* The label queue: the unlabelled rows that would teach a model most. */
#ifndef RETAG_INSPECT_QUEUE_H
#define RETAG_INSPECT_QUEUE_H

#include "label/labeller.h"
#include "read/options.h"

enum { QUEUE_LIMIT = 5000 };

typedef struct {
    const StrVector *inputs;
    ReadOptions read;
    const Batch *labelled; /* their wordings are not chosen */
    const LabelOptions *options;
    int64_t rows, seed;
} QueueJob;

/* To a model that sees context, equal texts between other neighbours are different rows. */
static inline bool queue_tells_turns_apart(const LabelOptions *options) {
    return options->model != NULL && model_has_context(options->model);
}

/* Appends a table that reads back as labelled data, with the predicted labels filled in. After a failure
 * with STATUS_PARTIAL it is written all the same. */
bool queue_write(Buffer *csv, const QueueJob *job, Error *error);

#endif
