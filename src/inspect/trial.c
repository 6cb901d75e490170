#include "inspect/trial.h"

#include "base/log.h"
#include "batch/copy.h"
#include "text/display.h"

void trial_init(Trial *trial, const Batch *examples) {
    *trial = (Trial){.examples = examples, .scores = NEW_ARRAY(RowScore, examples->rows)};
}

void trial_free(Trial *trial) {
    batch_free(&trial->rows);
    VECTOR_FREE(trial->order);
    free(trial->scores);
    metrics_free(&trial->metrics);
    legend_free(&trial->known);
}

void trial_label(Trial *trial, const LabelOptions *options, const IntVector *rows) {
    trial->has_model = options->model != NULL;
    trial->has_confidence = label_options_predict_intents(options);
    trial->threshold = trial->has_confidence ? options->threshold : 0;
    label_options_fill_legend(options, &trial->known);
    const size_t first = trial->order.count;
    for (int i = 0; i < (rows != NULL ? (int)rows->count : trial->examples->rows); i++)
        VECTOR_PUSH(trial->order, rows != NULL ? rows->items[i] : i);
    const IntVector added = {trial->order.items + first, trial->order.count - first, 0};
    Batch part = {0};
    batch_append_listed(&part, trial->examples, &added);
    LabelOptions summing = *options;
    summing.lone_rows_are_calls = trial->examples->columns[COLUMN_GOLD_REASON].rows > 0;
    label_batch(&part, &summing);
    for (int row = 0; row < part.rows; row++)
        trial->scores[added.items[row]] = metrics_add_row(&trial->metrics, &part, row);
    BATCH_EACH_CALL(call, &part) {
        const RowScore reason = metrics_add_reason(&trial->metrics, &part, call);
        row_score_add(&trial->scores[added.items[call.start]], &reason, 1);
    }
    batch_append_all(&trial->rows, &part);
    batch_free(&part);
    if (trial->rows.rows == trial->examples->rows)
        batch_scatter(&trial->rows, &trial->order);
}

static void list_unknown(Buffer *names, int *count, const LabelTallies *tallies, const Dict *known) {
    enum { SHOWN = 12 };
    for (int id = 0; id < dict_count(&tallies->names); id++) {
        const Str label = dict_key(&tallies->names, id);
        if (dict_find(known, label) != NONE || dict_count(known) == 0 || ++*count > SHOWN + 1)
            continue;
        buffer_append(names, *count > 1 ? STR(", ") : STR(""));
        display_append(names, *count > SHOWN ? STR("...") : label);
    }
}

void trial_warn_of_unknown_labels(const Trial *trial) {
    Buffer names = {0};
    int count = 0;
    list_unknown(&names, &count, &trial->metrics.intents, &trial->known.tables[NAMES_INTENTS]);
    list_unknown(&names, &count, &trial->metrics.slots, &trial->known.tables[NAMES_SLOTS]);
    list_unknown(&names, &count, &trial->metrics.reasons, &trial->known.tables[NAMES_REASONS]);
    if (count > 0)
        log_warning("the data has %d label%s that %s, counted wrong: %s", count, plural(count),
                    trial->has_model ? "training never saw" : "no rule gives", buffer_terminated(&names));
    VECTOR_FREE(names);
}
