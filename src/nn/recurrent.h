/* Recurrent layers. One driver owns time, direction and lengths; a cell supplies one step. */
#ifndef RETAG_NN_RECURRENT_H
#define RETAG_NN_RECURRENT_H

#include "config/settings.h"
#include "nn/tape.h"

/* One token. The vectors are `units` wide, and those of gates that times the cell's gate count. */
typedef struct {
    const Kernels *kernels;
    int units;
    Activation activation;
    float *gates;           /* x W + b, and h' U unless the cell is split; the cell may overwrite it */
    const float *recurrent; /* h' U of a split cell */
    const float *previous_output, *previous_memory;
    float *output, *memory;
} CellStep;

typedef struct {
    const float *output;
    float *memory;            /* from the next step; leaves for the previous one */
    float *gates, *recurrent; /* set; one and the same unless the cell is split. `gates` may be the step's */
    float *previous_output;   /* added to, for any path that avoids U */
} CellGradients;

typedef struct {
    int gates;
    bool split; /* it needs its input and recurrent products apart */
    void (*forward)(const CellStep *step);
    void (*backward)(const CellStep *step, const CellGradients *d);
} Cell;

extern const Cell CELLS[CELL_COUNT];

typedef struct {
    const Cell *cell;
    Activation activation; /* of the cells that have no gates */
    Tensor input, bias;    /* W [n, gates * units] and b */
    Tensor recurrent;      /* U [units, gates * units]; a feed-forward layer has none */
    bool reverse;
    const int *rows; /* by token: its row of x; NULL if x has a row for each token */
    Tensor output;   /* [T, units], with a zero gradient: where to put the result; or it does not exist */
} Recurrent;

/* [T, n] to [T, units], starting from a zero state. */
Tensor nn_recurrent(Tape *tape, Tensor x, const Recurrent *layer);

#endif
