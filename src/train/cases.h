/* What each part of a model says of rows that it did not learn from. The blend is fitted to these. */
#ifndef RETAG_TRAIN_CASES_H
#define RETAG_TRAIN_CASES_H

#include "label/labeller.h"
#include "train/adviser.h"

/* Without the linear models and the rules' own say, the network alone gives the labels, as in the paper. */
static inline bool blend_has_parts(const Settings *settings) {
    return settings->ngrams > 0 || settings->rule_bonus > 0;
}

typedef struct {
    Opinions opinions;
    float *balance;                     /* that the opinions point to */
    const float *advice[TEACHER_VIEWS]; /* or NULL */
    int intent;                         /* the right one; NONE for a row of the logs */
} IntentCase;

typedef struct {
    RuledTags ruled;
    const float *network, *tagger; /* [length, tags] */
    const int *tags;               /* the right ones */
    int spans;                     /* the right ones, with those whose label the model lacks */
} SlotCase;

/* All zeros is empty. */
typedef struct {
    int intents;
    VECTOR(IntentCase) labelled, logged;
    VECTOR(SlotCase) slots;
    Arena arena;
} Cases;

typedef struct {
    const LabelOptions *options;
    const Adviser *adviser;
    const Batch *batch;
    const int *example_rows; /* by row: its place in the adviser's examples; NULL if it is none of them */
    bool logged;             /* the rows are from the logs, and have no labels */
    int stride;              /* of so many calls, one is taken */
} CaseSource;

/* The stride that keeps the cases of these rows few enough to fit a blend in a second or two. */
int cases_stride(const Batch *batch, int intents, int tags, bool logged);

/* Appends the cases of the calls in `rows` to `bytes`, which any rank can read. */
void cases_write(Buffer *bytes, const CaseSource *source, Range rows);
void cases_read(Cases *cases, Str bytes);
void cases_free(Cases *cases);

#endif
