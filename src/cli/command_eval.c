#include "cli/command.h"
#include "cli/labelling.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/summary.h"
#include "inspect/abstention.h"
#include "inspect/audit.h"
#include "inspect/certainty.h"
#include "inspect/describe.h"
#include "inspect/floor.h"
#include "inspect/mistakes.h"
#include "study/folds.h"

static const Option MIN_ACCURACY = {"min-accuracy", 0, "PERCENT|auto", 0,
                                    "exit with 4 if intent accuracy is lower; auto goes by --last-scores"};
static const Option LAST_SCORES = {"last-scores", 0, "FILE.json", OPTION_PATH | OPTION_MAY_BE_OUTPUT,
                                   "the scores that were last accepted, if there are any"};
static const Option SAVE_SCORES = {"save-scores", 0, "FILE.json", OPTION_PATH,
                                   "write the main scores here, unless a gate fails"};
static const Option MIN_F1 = {"min-f1", 0, "PERCENT", 0, "exit with 4 if slot F1 is lower"};
static const Option MIN_REASON = {"min-reason-accuracy", 0, "PERCENT", 0,
                                  "exit with 4 if the accuracy of calls' reasons is lower"};
static const Option DETAILS = {
    "details", 0, NULL, 0, "add scores by label, confusions, the worst errors and accuracy against coverage"};
static const Option WANTED_PRECISION = {
    "wanted-precision", 0, "PERCENT", 0,
    "suggest the threshold at which so many answers are right (default 95)"};
static const Option OUT_OF_SCOPE = {"out-of-scope", 0, "INTENT", OPTION_REPEATS,
                                    "rows with this intent should get no answer; may be repeated"};
static const Option BASELINE = {"baseline", 0, "MODEL.h5", OPTION_PATH,
                                "compare with this model, row by row"};
static const Option BASELINE_RULES = {"baseline-rules", 0, "FILE", OPTION_PATH,
                                      "compare with these rules, in --baseline or else in --model"};
static const Option FOLDS = {"folds", 0, "K", 0,
                             "cross-validate: train K models on DATA, with --rules, --preset and --set"};

enum { FOLD_LIMIT = 1000 };

typedef struct {
    double min_accuracy, min_f1, min_reason;
    int64_t fold_count; /* or 0 */
    bool details, compares, finds_floor;
    Abstention abstention;
    TrainJob job; /* the recipe for folds, and the seed */
    Labelling labelling, baseline_labelling;
    Batch data, train;
    Folds folds;
    Trial trial, baseline;
    Sheet sheet;
} Evaluation;

static bool check_combination(const Arguments *arguments, Error *error) {
    const bool folds = arguments_have(arguments, &FOLDS);
    const Option *const *unfit = folds
                                     ? OPTIONS(&OPTION_MODEL, &OPTION_TRAINED_ON, &BASELINE, &BASELINE_RULES)
                                     : OPTIONS(&OPTION_PRESET, &OPTION_SET);
    for (; *unfit != NULL; unfit++)
        if (arguments_have(arguments, *unfit))
            return folds ? FAIL_USAGE(error, "--folds trains its own models on DATA; leave out --%s",
                                      (*unfit)->name)
                         : FAIL_USAGE(
                               error,
                               "--%s is for the models that --folds trains; add --folds, or leave it out",
                               (*unfit)->name);
    return true;
}

static bool parse(Evaluation *evaluation, const Arguments *arguments, Error *error) {
    evaluation->details = arguments_have(arguments, &DETAILS) || arguments_have(arguments, &OPTION_TOP);
    evaluation->compares = arguments_have(arguments, &BASELINE) || arguments_have(arguments, &BASELINE_RULES);
    evaluation->abstention = (Abstention){arguments_list(arguments, &OUT_OF_SCOPE), 95};
    evaluation->finds_floor = str_is(str_from(arguments_text(arguments, &MIN_ACCURACY)), "auto");
    return check_combination(arguments, error) && options_protect_inputs(arguments, &SAVE_SCORES, error) &&
           (evaluation->finds_floor ||
            arguments_number(arguments, &MIN_ACCURACY, 0, 100, &evaluation->min_accuracy, error)) &&
           arguments_number(arguments, &MIN_F1, 0, 100, &evaluation->min_f1, error) &&
           arguments_number(arguments, &MIN_REASON, 0, 100, &evaluation->min_reason, error) &&
           arguments_number(arguments, &WANTED_PRECISION, 0, 100, &evaluation->abstention.wanted_precision,
                            error) &&
           arguments_integer(arguments, &FOLDS, 2, FOLD_LIMIT, &evaluation->fold_count, error) &&
           options_sheet(arguments, &evaluation->sheet, error) &&
           options_settings(arguments, &evaluation->job.settings, error) &&
           options_seed(arguments, &evaluation->job.seed, error);
}

static bool load_baseline(Evaluation *evaluation, const Arguments *arguments, Error *error) {
    const char *model = arguments_text(arguments, &BASELINE);
    return labelling_load_files(&evaluation->baseline_labelling,
                                model != NULL ? model : arguments_text(arguments, &OPTION_MODEL),
                                arguments_text(arguments, &BASELINE_RULES), arguments, error);
}

static bool load(Evaluation *evaluation, const Arguments *arguments, Error *error) {
    Labelling *labelling = &evaluation->labelling;
    if (!(evaluation->fold_count > 0
              ? labelling_load_files(labelling, NULL, arguments_text(arguments, &OPTION_RULES), arguments,
                                     error)
              : labelling_load(labelling, arguments, error)) ||
        (evaluation->compares && !load_baseline(evaluation, arguments, error)))
        return false;
    const Settings *settings =
        labelling->model != NULL ? &labelling->model->settings : &evaluation->job.settings;
    return options_load_calls(&evaluation->data, arguments, &OPTION_DATA, settings, labelling->rules,
                              error) &&
           options_load_calls(&evaluation->train, arguments, &OPTION_TRAINED_ON, settings, labelling->rules,
                              error) &&
           abstention_check(&evaluation->abstention, &evaluation->data, error);
}

static Random random_of(const Evaluation *evaluation) {
    return (Random){(uint64_t)evaluation->job.seed};
}

static bool label(Evaluation *evaluation, Error *error) {
    const Batch *examples = &evaluation->data;
    const LabelOptions *options = &evaluation->labelling.options;
    trial_init(&evaluation->trial, examples);
    evaluation->job.rules = options->rules;
    if (evaluation->fold_count > 0)
        return folds_deal(&evaluation->folds, examples, (int)evaluation->fold_count, random_of(evaluation),
                          error) &&
               folds_label(&evaluation->folds, &evaluation->trial, evaluation->job, *options, error);
    trial_label(&evaluation->trial, options, NULL);
    if (evaluation->compares) {
        trial_init(&evaluation->baseline, examples);
        trial_label(&evaluation->baseline, &evaluation->baseline_labelling.options, NULL);
    }
    return true;
}

static void write_scores(Sheet *sheet, const Metrics *metrics) {
    JsonWriter *offer = summary_offer();
    describe_scores_json(offer, metrics);
    json_close(offer);
    if (sheet->json)
        describe_scores_json(sheet_writer(sheet), metrics);
    else
        describe_scores(&sheet->out, metrics);
}

static void write_findings(Evaluation *evaluation) {
    Sheet *sheet = &evaluation->sheet;
    const Trial *trial = &evaluation->trial;
    trial_warn_of_unknown_labels(trial);
    write_scores(sheet, &trial->metrics);
    certainty_write_intervals(sheet, trial, random_of(evaluation));
    abstention_write(sheet, trial, &evaluation->abstention);
    audit_write(sheet, trial, &evaluation->train, evaluation->details);
    if (evaluation->fold_count > 0)
        folds_write(sheet, &evaluation->folds, trial);
    if (evaluation->details) {
        abstention_write_curve(sheet, trial, &evaluation->abstention);
        mistakes_write(sheet, trial);
    }
    if (evaluation->compares) {
        sheet_open(sheet, "comparison");
        certainty_write_comparison(sheet, trial, &evaluation->baseline, random_of(evaluation));
        if (evaluation->details)
            mistakes_write_regressions(sheet, trial, &evaluation->baseline);
        sheet_close(sheet);
    }
}

static bool check_floors(const Evaluation *evaluation, const char *last_scores, Error *error) {
    const Scores scores = metrics_scores(&evaluation->trial.metrics);
    if (evaluation->finds_floor && !floor_check(&evaluation->trial.metrics, last_scores, error))
        return false;
    const Judged judged = floor_judged(&evaluation->trial.metrics);
    const double accuracy = tally_accuracy(judged.tallies->total);
    if (accuracy < evaluation->min_accuracy)
        return FAIL_AS(error, STATUS_GATE, "%s accuracy is %.2f, below --min-accuracy %g", judged.name,
                       accuracy, evaluation->min_accuracy);
    if (scores.reason_accuracy < evaluation->min_reason)
        return FAIL_AS(error, STATUS_GATE, "reason accuracy is %.2f, below --min-reason-accuracy %g",
                       scores.reason_accuracy, evaluation->min_reason);
    return scores.f1 >= evaluation->min_f1 ||
           FAIL_AS(error, STATUS_GATE, "slot F1 is %.2f, below --min-f1 %g", scores.f1, evaluation->min_f1);
}

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    (void)par;
    const char *saved = arguments_text(arguments, &SAVE_SCORES);
    Evaluation evaluation = {0};
    bool ok = parse(&evaluation, arguments, error) && load(&evaluation, arguments, error) &&
              label(&evaluation, error);
    if (ok) {
        write_findings(&evaluation);
        ok = print_output(sheet_finish(&evaluation.sheet), error) &&
             check_floors(&evaluation, arguments_text(arguments, &LAST_SCORES), error) &&
             (saved == NULL || floor_save_scores(&evaluation.trial.metrics, saved, error));
    }
    sheet_free(&evaluation.sheet);
    trial_free(&evaluation.trial);
    trial_free(&evaluation.baseline);
    folds_free(&evaluation.folds);
    batch_free(&evaluation.data);
    batch_free(&evaluation.train);
    labelling_free(&evaluation.labelling);
    labelling_free(&evaluation.baseline_labelling);
    return ok;
}

const Command COMMAND_EVAL = {
    .signature = {"eval", &OPTION_DATA,
                  OPTIONS(LABEL_OPTIONS, &DETAILS, &OPTION_TOP, &OPTION_TRAINED_ON, &WANTED_PRECISION,
                          &OUT_OF_SCOPE, &BASELINE, &BASELINE_RULES, &FOLDS, &OPTION_PRESET, &OPTION_SET,
                          &OPTION_SEED, READ_OPTIONS, DATA_OPTIONS, &MIN_ACCURACY, &MIN_F1, &MIN_REASON,
                          &LAST_SCORES, &SAVE_SCORES, &OPTION_QUIET, &OPTION_JSON)},
    .summary = "Score a model, or rules alone, on labelled data",
    .example = "retag eval --model model.h5 test.csv --details",
    .run = run,
};
