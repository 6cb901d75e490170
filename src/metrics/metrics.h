/* Scores of predicted labels against gold ones. */
#ifndef RETAG_METRICS_METRICS_H
#define RETAG_METRICS_METRICS_H

#include "batch/labels.h"

typedef struct {
    int64_t gold, predicted, correct;
} Tally;

typedef struct {
    Dict names;
    VECTOR(Tally) tallies; /* by name */
    Tally total;
} LabelTallies;

/* All zeros is empty. */
typedef struct {
    int64_t rows, right_frames;
    int64_t calls;     /* a row that stands alone is one only if it has a reason */
    int64_t any_right; /* rows whose predicted intent is among those that the gold one joins */
    LabelTallies intents, slots, reasons;
    Tally strict; /* spans, leaving out the loose ones */
    Arena scratch;
} Metrics;

/* Percentages. Macro averages run over the labels that are gold or predicted at least once. */
typedef struct {
    double accuracy, accuracy_any, intent_macro_f1;
    double precision, recall, f1, strict_f1, slot_macro_f1;
    double frame_accuracy;
    double reason_accuracy, reason_macro_f1;
    int64_t rows;
} Scores;

/* The scores that are a ratio of sums over rows, and so can be resampled and compared row by row. A call's
 * reason counts on its first turn. */
typedef enum { HEADLINE_ACCURACY, HEADLINE_F1, HEADLINE_FRAME, HEADLINE_REASON, HEADLINE_COUNT } Headline;

#define HEADLINE_TURN_COUNT HEADLINE_REASON /* those that a turn has on its own */

typedef struct {
    const char *key, *title; /* in JSON and in text */
} HeadlineName;

extern const HeadlineName HEADLINES[HEADLINE_COUNT];

/* What one row, or several, add to each of those ratios. */
typedef struct {
    int64_t part[HEADLINE_COUNT], whole[HEADLINE_COUNT];
} RowScore;

static inline void row_score_add(RowScore *sum, const RowScore *row, int times) {
    for (int h = 0; h < HEADLINE_COUNT; h++) {
        sum->part[h] += times * row->part[h];
        sum->whole[h] += times * row->whole[h];
    }
}

static inline int64_t row_score_faults(const RowScore *score, Headline headline) {
    return score->whole[headline] - score->part[headline];
}

RowScore row_score_sum(const RowScore *rows, size_t count);
double row_score_percent(const RowScore *score, Headline headline);

/* Intents count if `gold` has one, and slots if `slots_known`. */
RowScore metrics_add(Metrics *metrics, const Labels *gold, bool slots_known, const Labels *predicted);

/* Predicted labels against gold ones. A row that has none counts for nothing. */
RowScore metrics_add_row(Metrics *metrics, const Batch *batch, int row);
RowScore metrics_add_reason(Metrics *metrics, const Batch *batch, Range call);
void metrics_add_batch(Metrics *metrics, const Batch *batch);
Scores metrics_scores(const Metrics *metrics);
void metrics_free(Metrics *metrics);

bool span_is_same(const Span *span, const Span *other); /* `other` may be NULL */
bool intents_share_a_part(Str gold, Str predicted);     /* of joined ones, a#b */
double percent_of(int64_t part, int64_t whole);         /* NaN of nothing */
double tally_f1(Tally tally);
double tally_accuracy(Tally tally); /* correct over gold */

#endif
