#include "train/balance.h"

#include "nn/layers.h"

enum { ITERATIONS = 50 };

typedef struct {
    int count;
    const int *intents;
    const double *shares;
    const double *rows; /* by intent, with an imagined one */
} Mixture;

/* Row k of a witness's confusion C is the mean of its answers to intent k's rows. The imagined row is
 * answered rightly, or else as the logs are. This adds
 *
 *     gains_k = rows_k sum_j C_kj found_j / (sum_i shares_i C_ij)
 *
 * and never forms C, which grows with the square of the intents. */
static void add_gains(double *gains, const Mixture *mixture, const Testimony *witness) {
    const Matrix answers = witness->answers;
    float *ratios = NEW_ARRAY(float, answers.columns);
    double imagined = 0;
    for (int k = 0; k < mixture->count; k++) {
        imagined += mixture->shares[k] / mixture->rows[k];
        ratios[k] = witness->exact ? (float)(mixture->shares[k] / mixture->rows[k]) : 0;
    }
    if (!witness->exact)
        kernels()->add_scaled(ratios, witness->found, (float)imagined, answers.columns);
    for (int i = 0; i < answers.rows; i++) {
        const int k = mixture->intents[i];
        kernels()->add_scaled(ratios, matrix_row(answers, i), (float)(mixture->shares[k] / mixture->rows[k]),
                              answers.columns);
    }
    for (int j = 0; j < answers.columns; j++)
        ratios[j] = ratios[j] > 0 ? witness->found[j] / ratios[j] : 0;
    const float usual = nn_dot(witness->found, ratios, answers.columns);
    for (int k = 0; k < mixture->count; k++)
        gains[k] += (double)(witness->exact ? ratios[k] : usual);
    for (int i = 0; i < answers.rows; i++)
        gains[mixture->intents[i]] += (double)nn_dot(matrix_row(answers, i), ratios, answers.columns);
    free(ratios);
}

/* Each step is one of expectation-maximisation, and then a pull towards the start by a quarter of a row an
 * intent: the logs are many, but the confusions are known only from the labelled rows. */
void balance_estimate(double *shares, int count, const int *intents, const Testimony *witnesses,
                      int witness_count) {
    const int labelled = witnesses[0].answers.rows;
    const double pull = count / (4.0 * labelled + count);
    Arena arena = {0};
    const double *start = arena_copy(&arena, shares, (size_t)count, sizeof *shares);
    double *rows = ARENA_ARRAY(&arena, double, count);
    for (int k = 0; k < count; k++)
        rows[k] = 1;
    for (int i = 0; i < labelled; i++)
        rows[intents[i]]++;
    double *gains = ARENA_ZEROED(&arena, double, count);
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        for (int w = 0; w < witness_count; w++)
            add_gains(gains, &(Mixture){count, intents, shares, rows}, &witnesses[w]);
        for (int k = 0; k < count; k++) {
            shares[k] = (1 - pull) * shares[k] * gains[k] / rows[k] / witness_count + pull * start[k];
            gains[k] = 0;
        }
    }
    arena_free(&arena);
}
