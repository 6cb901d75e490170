#include "base/log.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cli/summary.h"
#include "infer/evaluate.h"
#include "report/describe.h"

static const Option DATA = {"data", 0, "DATA", OPTION_PATH | OPTION_LIST | OPTION_REQUIRED,
                            "labelled files, folders or patterns"};
static const Option MIN_ACCURACY = {"min-accuracy", 0, "PERCENT", 0,
                                    "exit with 4 if intent accuracy is lower"};
static const Option MIN_F1 = {"min-f1", 0, "PERCENT", 0, "exit with 4 if slot F1 is lower"};

typedef struct {
    double accuracy, f1;
} Floors;

static void list_unknown(Buffer *names, int *count, const LabelTallies *tallies, const Dict *known) {
    enum { SHOWN = 12 };
    for (int id = 0; id < dict_count(&tallies->names); id++)
        if (dict_find(known, dict_key(&tallies->names, id)) == NONE && dict_count(known) > 0 &&
            ++*count <= SHOWN + 1)
            buffer_printf(names, "%s%s", *count > 1 ? ", " : "",
                          *count > SHOWN ? "..." : dict_key(&tallies->names, id).data);
}

static void warn_of_unknown_labels(const Metrics *metrics, const LabelOptions *options) {
    Dict intents = {0};
    Dict slots = {0};
    Buffer names = {0};
    int count = 0;
    label_options_list_labels(options, &intents, &slots);
    list_unknown(&names, &count, &metrics->intents, &intents);
    list_unknown(&names, &count, &metrics->slots, &slots);
    if (count > 0)
        log_warning("the data has %d label%s that %s, counted wrong: %s", count, plural(count),
                    options->model != NULL ? "training never saw" : "no rule gives",
                    buffer_terminated(&names));
    VECTOR_FREE(names);
    dict_free(&intents);
    dict_free(&slots);
}

static bool check_floors(const Metrics *metrics, Floors floors, Error *error) {
    const Scores scores = metrics_scores(metrics);
    if (scores.accuracy < floors.accuracy)
        return FAIL_AS(error, STATUS_GATE, "intent accuracy is %.2f, below --min-accuracy %g",
                       scores.accuracy, floors.accuracy);
    return scores.f1 >= floors.f1 ||
           FAIL_AS(error, STATUS_GATE, "slot F1 is %.2f, below --min-f1 %g", scores.f1, floors.f1);
}

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    (void)par;
    Labelling labelling = {0};
    Dataset data = {0};
    Metrics metrics = {0};
    Buffer text = {0};
    ReadOptions read;
    Floors floors = {0};
    bool ok = arguments_number(arguments, &MIN_ACCURACY, 0, 100, &floors.accuracy, error) &&
              arguments_number(arguments, &MIN_F1, 0, 100, &floors.f1, error) &&
              options_read(arguments, &read, error) && labelling_load(&labelling, arguments, error) &&
              dataset_load(&data, arguments_list(arguments, &DATA), &read, error);
    if (ok) {
        if (labelling.model != NULL && labelling.model->settings.joined == JOINED_FIRST)
            examples_keep_first_intent(&data.examples);
        evaluate(&metrics, &labelling.options, data.examples.items, data.examples.count);
        warn_of_unknown_labels(&metrics, &labelling.options);
        describe_scores_json(&text, &metrics);
        summary_offer(buffer_str(&text));
        text.count = 0;
        (arguments_text(arguments, &OPTION_JSON) != NULL ? describe_scores_json : describe_scores)(&text,
                                                                                                   &metrics);
        ok = print_output(buffer_str(&text), error) && check_floors(&metrics, floors, error);
    }
    VECTOR_FREE(text);
    metrics_free(&metrics);
    dataset_free(&data);
    labelling_free(&labelling);
    return ok;
}

const Command COMMAND_EVAL = {
    .signature = {"eval", &DATA,
                  OPTIONS(LABEL_OPTIONS, READ_OPTIONS, DATA_OPTIONS, &MIN_ACCURACY, &MIN_F1, &OPTION_JSON)},
    .summary = "Score a model, or rules alone, on labelled data",
    .example = "retag eval --model model.h5 test.csv --json",
    .run = run,
};
