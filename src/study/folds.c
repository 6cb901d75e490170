#include "study/folds.h"

#include "base/log.h"
#include "batch/calls.h"
#include "batch/copy.h"
#include "inspect/ranking.h"
#include "inspect/wording.h"

/* The calls, or lone rows, of one wording. A reason stands for their intent. */
typedef struct {
    int intent, size, fold;
} WordingGroup;

typedef VECTOR(WordingGroup) Groups;

static Str label_of_call(const Batch *examples, Range call) {
    Str label = batch_name(examples, COLUMN_GOLD_REASON, call.start);
    for (int row = call.start; label.size == 0 && row < call.end; row++)
        label = batch_intent(examples, SET_GOLD, row);
    return label;
}

static int *group_rows(Groups *groups, Dict *intents, const Batch *examples) {
    Wordings wordings = {0};
    Buffer said = {0};
    VECTOR_RESERVE(*groups, examples->rows);
    int *group_of = NEW_ARRAY(int, examples->rows);
    BATCH_EACH_CALL(call, examples) {
        said.count = 0;
        for (int row = call.start; row < call.end; row++) {
            buffer_append(&said, batch_text(examples, COLUMN_TEXT, row));
            buffer_push(&said, '\n');
        }
        const int group = wordings_add(&wordings, buffer_str(&said));
        if ((size_t)group >= groups->count)
            VECTOR_PUSH(*groups, (WordingGroup){.intent = dict_add(intents, label_of_call(examples, call))});
        groups->items[group].size += batch_count_chosen(examples, call);
        for (int row = call.start; row < call.end; row++)
            group_of[row] = group;
    }
    VECTOR_FREE(said);
    wordings_free(&wordings);
    return group_of;
}

/* Largest first, each group goes to the fold with the fewest rows of its intent, and then with the fewest. */
static void place_groups(Groups *groups, int intents, int count, Random random) {
    Ranking order = {0};
    for (size_t g = 0; g < groups->count; g++)
        VECTOR_PUSH(order, (Ranked){(int)g, groups->items[g].size + (double)random_uniform(&random)});
    ranking_sort(&order, SIZE_MAX);
    int *totals = NEW_ARRAY(int, (intents + 1) * count);
    for (size_t i = 0; i < order.count; i++) {
        WordingGroup *group = &groups->items[order.items[i].id];
        int *own = totals + (group->intent + 1) * count;
        int best = 0;
        for (int f = 1; f < count; f++)
            if (own[f] != own[best] ? own[f] < own[best] : totals[f] < totals[best])
                best = f;
        group->fold = best;
        own[best] += group->size;
        totals[best] += group->size;
    }
    free(totals);
    VECTOR_FREE(order);
}

bool folds_deal(Folds *folds, const Batch *examples, int count, Random random, Error *error) {
    Groups groups = {0};
    Dict intents = {0};
    int *group_of = group_rows(&groups, &intents, examples);
    const bool ok =
        groups.count >= (size_t)count ||
        FAIL_USAGE(error, "%d folds need as many different %s, and the data has %zu; give fewer --folds",
                   count, examples->rows > 0 && batch_in_call(examples, 0) ? "calls" : "texts", groups.count);
    if (ok) {
        place_groups(&groups, dict_count(&intents), count, random);
        VECTOR_ZERO(*folds, count);
        for (int i = 0; i < examples->rows; i++) {
            IntVector *fold = &folds->items[groups.items[group_of[i]].fold];
            VECTOR_PUSH(*fold, i);
        }
    }
    free(group_of);
    dict_free(&intents);
    VECTOR_FREE(groups);
    return ok;
}

void folds_free(Folds *folds) {
    for (size_t f = 0; f < folds->count; f++)
        VECTOR_FREE(folds->items[f]);
    VECTOR_FREE(*folds);
}

static Model *train_without(const IntVector *fold, const Batch *examples, TrainJob job, Error *error) {
    const Batch none = {0};
    Batch rest = {0};
    for (int row = 0, next = 0; row < examples->rows; row++) {
        if ((size_t)next < fold->count && fold->items[next] == row)
            next++;
        else
            batch_append_row(&rest, examples, row);
    }
    job.train = &rest;
    job.dev = &none;
    const LogLevel level = log_set_level(LOG_SILENT);
    Model *model = train_model(&job, NULL, error);
    log_set_level(level);
    batch_free(&rest);
    return model;
}

bool folds_label(const Folds *folds, Trial *trial, TrainJob job, LabelOptions options, Error *error) {
    for (size_t f = 0; f < folds->count; f++) {
        int count = batch_count_chosen(trial->examples, (Range){0, trial->examples->rows});
        for (size_t i = 0; i < folds->items[f].count; i++)
            count -= !batch_is_context(trial->examples, folds->items[f].items[i]);
        log_info("fold %zu of %zu: training on %d examples", f + 1, folds->count, count);
        Model *model = train_without(&folds->items[f], trial->examples, job, error);
        if (model == NULL)
            return FAIL_WITHIN(error, "fold %zu: ", f + 1);
        options.model = model;
        trial_label(trial, &options, &folds->items[f]);
        model_destroy(model);
    }
    return true;
}

void folds_write(Sheet *sheet, const Folds *folds, const Trial *trial) {
    Heading columns[HEADLINE_COUNT + 3] = {{"fold", "fold"}, {"rows", "rows"}};
    const int shown = trial->metrics.reasons.total.gold > 0 ? HEADLINE_COUNT : HEADLINE_TURN_COUNT;
    for (int h = 0; h < shown; h++)
        columns[2 + h] = (Heading){HEADLINES[h].key, HEADLINES[h].title};
    table_start(sheet, columns);
    for (size_t f = 0; f < folds->count; f++) {
        RowScore sum = {0};
        for (size_t i = 0; i < folds->items[f].count; i++)
            row_score_add(&sum, &trial->scores[folds->items[f].items[i]], 1);
        table_count(sheet, (int64_t)f + 1);
        table_count(sheet, sum.whole[HEADLINE_FRAME]);
        for (int h = 0; h < shown; h++)
            table_number(sheet, percent_of(sum.part[h], sum.whole[h]), 2);
    }
    table_end(sheet, "folds", "Folds", SIZE_MAX);
}
