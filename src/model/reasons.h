/* Why a call was made: a linear model over its words, in views that attend more or less to its opening.
 *
 *     logits = bias + sum over the views v of (sum_w x_vw weights[w, v]) / sqrt(sum_w x_vw^2)
 *     x_vw = idf_w 2^(-t_w / half-life_v)
 *
 * where w runs over the call's distinct known words, and t_w turns with any tokens come before w is first
 * said. */
#ifndef RETAG_MODEL_REASONS_H
#define RETAG_MODEL_REASONS_H

#include "base/dict.h"
#include "text/text.h"

enum { REASON_VIEWS = 3 };

/* All zeros is none. */
typedef struct {
    Dict names, words;
    FloatVector idf;     /* by word */
    FloatVector weights; /* [reasons_rows, names]: each word's views, then the bias */
} Reasons;

static inline int reasons_rows(const Reasons *reasons) {
    return dict_count(&reasons->words) * REASON_VIEWS + 1;
}

void reasons_free(Reasons *reasons);

typedef struct {
    int row; /* of the weights */
    float value;
} ReasonInput;

/* Turns one call after another into inputs. All zeros is ready for reason_reader_start. */
typedef struct {
    VECTOR(ReasonInput) inputs; /* of each word, a view after a view */
    VECTOR(bool) heard;         /* by word */
    int turns;                  /* that had tokens */
} ReasonReader;

void reason_reader_start(ReasonReader *reader, const Reasons *reasons);
void reason_reader_add(ReasonReader *reader, const Reasons *reasons, const Text *turn);
/* The same for a turn that has tokens, given the ids of its known words. */
void reason_reader_add_words(ReasonReader *reader, const Reasons *reasons, const int *words, int count);
void reason_reader_finish(ReasonReader *reader); /* scales the views; the bias is left out */
void reason_reader_free(ReasonReader *reader);

/* Sets one logit for each reason. */
void reasons_score(const Reasons *reasons, const ReasonInput *inputs, size_t count, float *logits);

#endif
