#include "study/folds.h"

#include "base/log.h"
#include "batch/copy.h"
#include "inspect/ranking.h"
#include "inspect/wording.h"

/* The rows of one wording. */
typedef struct {
    int intent, size, fold;
} WordingGroup;

typedef VECTOR(WordingGroup) Groups;

static int *group_rows(Groups *groups, Dict *intents, const Batch *examples) {
    Wordings wordings = {0};
    VECTOR_RESERVE(*groups, examples->rows);
    int *group_of = NEW_ARRAY(int, examples->rows);
    for (int i = 0; i < examples->rows; i++) {
        group_of[i] = wordings_add(&wordings, batch_text(examples, COLUMN_TEXT, i));
        if ((size_t)group_of[i] >= groups->count)
            VECTOR_PUSH(*groups,
                        (WordingGroup){.intent = dict_add(intents, batch_intent(examples, SET_GOLD, i))});
        groups->items[group_of[i]].size++;
    }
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
        FAIL_USAGE(error, "%d folds need as many different texts, and the data has %zu; give fewer --folds",
                   count, groups.count);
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
        log_info("fold %zu of %zu: training on %zu examples", f + 1, folds->count,
                 (size_t)trial->examples->rows - folds->items[f].count);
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
    for (int h = 0; h < HEADLINE_COUNT; h++)
        columns[2 + h] = (Heading){HEADLINES[h].key, HEADLINES[h].title};
    table_start(sheet, columns);
    for (size_t f = 0; f < folds->count; f++) {
        RowScore sum = {0};
        for (size_t i = 0; i < folds->items[f].count; i++)
            row_score_add(&sum, &trial->scores[folds->items[f].items[i]], 1);
        table_count(sheet, (int64_t)f + 1);
        table_count(sheet, (int64_t)folds->items[f].count);
        for (int h = 0; h < HEADLINE_COUNT; h++)
            table_number(sheet, percent_of(sum.part[h], sum.whole[h]), 2);
    }
    table_end(sheet, "folds", "Folds", SIZE_MAX);
}
