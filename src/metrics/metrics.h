/* Scores of predicted labels against gold ones. */
#ifndef RETAG_METRICS_METRICS_H
#define RETAG_METRICS_METRICS_H

#include "base/dict.h"
#include "base/span.h"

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
    int64_t any_right; /* rows whose predicted intent is among those that the gold one joins */
    LabelTallies intents, slots;
    Tally strict; /* spans, leaving out the loose ones */
} Metrics;

/* Percentages. Macro averages run over the labels that are gold or predicted at least once. */
typedef struct {
    double accuracy, accuracy_any, intent_macro_f1;
    double precision, recall, f1, strict_f1, slot_macro_f1;
    double frame_accuracy;
    int64_t rows;
} Scores;

/* Intents count if `gold` has one, and slots if `slots_known`. */
void metrics_add(Metrics *metrics, const Labels *gold, bool slots_known, const Labels *predicted);
Scores metrics_scores(const Metrics *metrics);
void metrics_free(Metrics *metrics);

double tally_f1(Tally tally);
double tally_accuracy(Tally tally); /* correct over gold */

#endif
