/* The input side of the LSTM, x W + b, as a table: a row for each word, and one for each set of
 * REtags. Rows are computed when first needed, and the table starts afresh when it is full. */
#ifndef RETAG_LABEL_GATES_H
#define RETAG_LABEL_GATES_H

#include "model/features.h"

typedef struct {
    const Model *model;
    const Kernels *set;
    Matrix weights; /* [inputs + 1, both directions' gates]; the last row is the bias */
    Dict keys;
    Matrix rows;        /* by key */
    FloatVector inputs; /* of the rows not yet computed */
    IntVector word_rows;
    Buffer key;
} GateTable;

/* Copies an LSTM's [n, 4 * units] matrix into the order and scale of LstmStep. */
void gates_arrange(Matrix to, Matrix from, const Kernels *set);

void gate_table_init(GateTable *table, const Model *model, const Kernels *set, int batch_tokens);
void gate_table_free(GateTable *table);

/* Points each token of the batch at its two rows, which last until the next call. */
void gate_table_look_up(GateTable *table, const Sample *samples, const Layout *layout, const float **words,
                        const float **tags);

#endif
