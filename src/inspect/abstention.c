#include "inspect/abstention.h"

#include <inttypes.h>
#include <math.h>

#include "base/log.h"
#include "metrics/calibration.h"

typedef struct {
    VECTOR(Answer) all; /* of the rows that have an intent */
    int64_t outside;
} Answers;

bool abstention_check(const Abstention *abstention, const Batch *examples, Error *error) {
    for (size_t n = 0; n < abstention->out_of_scope->count; n++) {
        const Str name = abstention->out_of_scope->items[n];
        bool found = false;
        for (int i = 0; !found && i < examples->rows; i++)
            found = str_equal(batch_intent(examples, SET_GOLD, i), name);
        if (!found)
            return FAIL_USAGE(error,
                              "no row has the intent \"%.*s\"; give --out-of-scope a label of the data",
                              STR_BRIEF(name));
    }
    return true;
}

static bool is_named(const Abstention *abstention, Str intent) {
    for (size_t i = 0; i < abstention->out_of_scope->count; i++)
        if (str_equal(abstention->out_of_scope->items[i], intent))
            return true;
    return false;
}

static Answers gather(const Trial *trial, const Abstention *abstention) {
    Answers answers = {0};
    for (int i = 0; i < trial->rows.rows; i++) {
        const Str gold = batch_intent(&trial->rows, SET_GOLD, i);
        const Str best = batch_name(&trial->rows, COLUMN_BEST_INTENT, i);
        if (gold.size == 0)
            continue;
        const Answer answer = {(float)batch_real(&trial->rows, COLUMN_CONFIDENCE, i), str_equal(gold, best),
                               dict_find(&trial->known.tables[NAMES_INTENTS], gold) != NONE &&
                                   !is_named(abstention, gold),
                               best.size == 0 || is_named(abstention, best)};
        VECTOR_PUSH(answers.all, answer);
        answers.outside += !answer.in_scope;
    }
    return answers;
}

static void put_point(Sheet *sheet, const Operating *point) {
    sheet_put_number(sheet, "threshold", point->threshold);
    sheet_put_number(sheet, "coverage", point->coverage);
    sheet_put_number(sheet, "accuracy", point->accuracy);
}

static void write_suggestion(Sheet *sheet, const Answers *answers, double wanted) {
    const double threshold = threshold_for_accuracy(answers->all.items, answers->all.count, wanted);
    const Operating point = operating_point(answers->all.items, answers->all.count, threshold);
    sheet_open(sheet, "suggested");
    sheet_put_number(sheet, "wanted_precision", wanted);
    put_point(sheet, &point);
    sheet_close(sheet);
    if (isnan(threshold))
        sheet_say(sheet, "advice  no threshold gives a precision of %g\n", wanted);
    else
        sheet_say(
            sheet,
            "advice  for a precision of %g, --threshold %g answers %.2f%% of rows, %.2f%% of them right\n",
            wanted, threshold, point.coverage, point.accuracy);
}

static void write_confidence(Sheet *sheet, const Answers *answers, const Operating *point, double wanted) {
    const double error = calibration_error(answers->all.items, answers->all.count, false);
    const double inside = calibration_error(answers->all.items, answers->all.count, true);
    const double separation = confidence_separation(answers->all.items, answers->all.count);
    sheet_open(sheet, "confidence");
    sheet_put_number(sheet, "calibration_error", error);
    sheet_put_number(sheet, "in_scope_calibration_error", inside);
    sheet_put_number(sheet, "separation", separation);
    put_point(sheet, point);
    sheet_say(sheet, "trust   calibration error %.2f", error);
    if (answers->outside > 0 && !isnan(inside))
        sheet_say(sheet, " (%.2f in scope)", inside);
    if (!isnan(separation))
        sheet_say(sheet, ", separation %.2f", separation);
    if (point->threshold > 0)
        sheet_say(sheet, "; %.2f%% of rows answered", point->coverage);
    if (point->threshold > 0 && point->coverage > 0)
        sheet_say(sheet, ", %.2f%% of them right", point->accuracy);
    sheet_say(sheet, "\n");
    write_suggestion(sheet, answers, wanted);
    sheet_close(sheet);
}

static void write_scope(Sheet *sheet, const Answers *answers, const Operating *point) {
    sheet_open(sheet, "scope");
    sheet_put_number(sheet, "out_of_scope_rows", (double)answers->outside);
    sheet_put_number(sheet, "in_scope_accuracy", point->in_scope_accuracy);
    sheet_put_number(sheet, "out_of_scope_recall", point->out_of_scope_recall);
    sheet_close(sheet);
    if (answers->outside == 0)
        return;
    sheet_say(sheet, "scope   ");
    if (!isnan(point->in_scope_accuracy))
        sheet_say(sheet, "in-scope accuracy %.2f, ", point->in_scope_accuracy);
    sheet_say(sheet, "out-of-scope recall %.2f of %" PRId64 " row%s\n", point->out_of_scope_recall,
              answers->outside, plural(answers->outside));
}

void abstention_write(Sheet *sheet, const Trial *trial, const Abstention *abstention) {
    Answers answers = gather(trial, abstention);
    const Operating point = operating_point(answers.all.items, answers.all.count, trial->threshold);
    if (answers.all.count > 0 && trial->has_confidence)
        write_confidence(sheet, &answers, &point, abstention->wanted_precision);
    if (answers.all.count > 0 && dict_count(&trial->known.tables[NAMES_INTENTS]) > 0)
        write_scope(sheet, &answers, &point);
    VECTOR_FREE(answers.all);
}

void abstention_write_curve(Sheet *sheet, const Trial *trial, const Abstention *abstention) {
    static const double THRESHOLDS[] = {0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99};
    Answers answers = gather(trial, abstention);
    const bool scoped = answers.outside > 0;
    const Heading columns[] = {{"threshold", "threshold"},
                               {"coverage", "coverage"},
                               {"accuracy", "accuracy"},
                               {"in_scope_accuracy", scoped ? "in-scope accuracy" : NULL},
                               {"out_of_scope_recall", scoped ? "out-of-scope recall" : NULL},
                               {0}};
    table_start(sheet, columns);
    for (size_t i = 0; trial->has_confidence && answers.all.count > 0 && i < COUNT_OF(THRESHOLDS); i++) {
        const Operating point = operating_point(answers.all.items, answers.all.count, THRESHOLDS[i]);
        const double values[] = {point.threshold, point.coverage, point.accuracy, point.in_scope_accuracy,
                                 point.out_of_scope_recall};
        for (size_t v = 0; v < COUNT_OF(values); v++)
            table_number(sheet, values[v], 2);
    }
    table_end(sheet, "coverage", "Accuracy against coverage", SIZE_MAX);
    VECTOR_FREE(answers.all);
}
