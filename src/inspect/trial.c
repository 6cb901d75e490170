#include "inspect/trial.h"

#include "base/log.h"
#include "text/display.h"

void trial_init(Trial *trial, const Examples *examples) {
    *trial = (Trial){.examples = examples};
    trial->guesses = ARENA_ZEROED(&trial->arena, Guess, examples->count);
    trial->scores = ARENA_ZEROED(&trial->arena, RowScore, examples->count);
}

void trial_free(Trial *trial) {
    metrics_free(&trial->metrics);
    dict_free(&trial->intents);
    dict_free(&trial->slots);
    arena_free(&trial->arena);
}

static void keep_best(void *context, size_t row, const Prediction *prediction) {
    Trial *trial = context;
    trial->guesses[row].best = arena_str(&trial->arena, prediction->labels.intent);
    trial->guesses[row].confidence = prediction->confidence;
}

static void keep_labels(void *context, size_t row, const Prediction *prediction) {
    Trial *trial = context;
    const Example *example = &trial->examples->items[row];
    const Labels *labels = &prediction->labels;
    keep_best(trial, row, prediction);
    trial->guesses[row].labels = labels_copy(labels, &trial->arena);
    trial->scores[row] = metrics_add(&trial->metrics, &example->labels, example->slots_known, labels);
}

static void run(Trial *trial, const LabelOptions *options, const IntVector *rows, PredictionVisitor *visit) {
    Labeller *labeller = labeller_create(options);
    predict_examples(labeller, trial->examples->items, rows != NULL ? rows->items : NULL,
                     rows != NULL ? rows->count : trial->examples->count, visit, trial);
    labeller_destroy(labeller);
}

void trial_label(Trial *trial, const LabelOptions *options, const IntVector *rows) {
    trial->has_model = options->model != NULL;
    trial->has_confidence = label_options_predict_intents(options);
    trial->threshold = trial->has_confidence ? options->threshold : 0;
    label_options_list_labels(options, &trial->intents, &trial->slots);
    run(trial, options, rows, keep_labels);
    if (trial->threshold > 0) {
        LabelOptions unbounded = *options;
        unbounded.threshold = 0;
        run(trial, &unbounded, rows, keep_best);
    }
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
    list_unknown(&names, &count, &trial->metrics.intents, &trial->intents);
    list_unknown(&names, &count, &trial->metrics.slots, &trial->slots);
    if (count > 0)
        log_warning("the data has %d label%s that %s, counted wrong: %s", count, plural(count),
                    trial->has_model ? "training never saw" : "no rule gives", buffer_terminated(&names));
    VECTOR_FREE(names);
}
