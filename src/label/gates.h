/* The input side of the LSTM, x W + b, as a table: a row for each word, and one for each set of
 * REtags. Rows are computed when first needed, and the table starts afresh when it is full. */
#ifndef RETAG_LABEL_GATES_H
#define RETAG_LABEL_GATES_H

#include "model/features.h"

typedef struct {
    const Model *model;
    const Kernels *set;
    Matrix weights; /* [inputs + 1, both directions' gates]; the last row is the bias */
    WordCache cache;
    Dict tag_sets;                  /* each as the bytes of its ids */
    VECTOR(const float *) tag_rows; /* by set: its row in the cache */
    FloatVector inputs;             /* of the rows not yet computed */
    IntVector word_rows;
} GateTable;

/* Copies an LSTM's [n, 4 * units] matrix into the order and scale of LstmStep. */
void gates_arrange(Matrix to, Matrix from, const Kernels *set);

void gate_table_init(GateTable *table, const Model *model, const Kernels *set, int batch_tokens);
void gate_table_free(GateTable *table);

/* Points each token of the batch at its two rows, which last until the next call. The words must be
 * numbered, always by the same lexicon. */
void gate_table_look_up(GateTable *table, const Sample *samples, const Layout *layout, const float **words,
                        const float **tags);

#endif
