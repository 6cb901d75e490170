#include <inttypes.h>

#include "base/log.h"
#include "cli/command.h"
#include "cli/labelling.h"
#include "cli/options.h"
#include "cli/output.h"
#include "job/workspace.h"
#include "train/train.h"

static const Option TRAIN = {"train", 0, "DATA", OPTION_PATH | OPTION_LIST,
                             "labelled files, folders or patterns"};
static const Option DEV = {"dev", 0, "DATA", OPTION_PATH | OPTION_LIST,
                           "labelled data that chooses the best epoch, and calibrates confidence"};
static const Option SHOTS = {"shots", 0, "K", 0, "keep only K training examples an intent"};
static const Option OUTPUT = {"output", 'o', "MODEL.h5", OPTION_PATH | OPTION_REQUIRED,
                              "the model file to write"};

typedef struct {
    TrainJob job;
    Batch train, dev;
    Pool unlabelled;
    RuleSet *rules;
    int stall_limit;
} TrainSetup;

static bool parse_job(TrainJob *job, const Arguments *arguments, Error *error) {
    int64_t shots = 0;
    const bool ok = options_settings(arguments, &job->settings, error) &&
                    arguments_integer(arguments, &SHOTS, 1, INT32_MAX, &shots, error) &&
                    options_seed(arguments, &job->seed, error);
    job->shots = (int)shots;
    return ok;
}

static bool load(TrainSetup *setup, const Arguments *arguments, Error *error) {
    const StrVector *train = arguments_list(arguments, &TRAIN);
    if (!options_check_teaching(arguments, train->count > 0, arguments_have(arguments, &OPTION_RULES), error))
        return false;
    setup->job.train = &setup->train;
    setup->job.dev = &setup->dev;
    return parse_job(&setup->job, arguments, error) &&
           options_stall_limit(arguments, &setup->stall_limit, error) &&
           options_protect_inputs(arguments, &OUTPUT, error) &&
           options_protect_file(arguments_text(arguments, &OUTPUT), setup->job.settings.vectors, error) &&
           (setup->job.rules = setup->rules =
                ruleset_load(arguments_text(arguments, &OPTION_RULES), error)) != NULL &&
           options_load_calls(&setup->train, arguments, &TRAIN, NULL, setup->rules, error) &&
           options_load_calls(&setup->dev, arguments, &DEV, NULL, setup->rules, error);
}

static Model *train_within(const Workspace *workspace, TrainJob job, Error *error) {
    char *checkpoint = str_format("%s/checkpoint.h5", workspace->folder);
    job.checkpoint = checkpoint;
    Model *model = train_model(&job, workspace->par, error);
    free(checkpoint);
    return model;
}

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    const double started = clock_seconds();
    const char *output = arguments_text(arguments, &OUTPUT);
    const bool leader = par_rank(par) == 0;
    TrainSetup setup = {0};
    Workspace workspace = {0};
    Model *model = NULL;
    const bool ok =
        par_agree(par, load(&setup, arguments, error), error) &&
        workspace_open(&workspace, output, setup.stall_limit, par, error) &&
        options_open_teacher(&setup.job.teacher, arguments, par, error) &&
        options_open_pool(&setup.unlabelled, &setup.job.unlabelled, arguments, setup.rules, par, error) &&
        (model = train_within(&workspace, setup.job, error)) != NULL &&
        par_agree(par, !leader || model_save(model, output, error), error);
    workspace_close(&workspace, ok);
    if (ok && model->history.count == 0)
        log_info("wrote %s: it gives reasons, and leaves the turns to the rules", output);
    else if (ok)
        log_info("wrote %s: the weights of epoch %" PRId64 " of %zu, in %.1f s", output, model->best_epoch,
                 model->history.count, clock_seconds() - started);
    model_destroy(model);
    ruleset_destroy(setup.rules);
    batch_free(&setup.train);
    batch_free(&setup.dev);
    pool_free(&setup.unlabelled);
    encoder_destroy(setup.job.teacher);
    return ok;
}

const Command COMMAND_TRAIN = {
    .signature = {"train", NULL,
                  OPTIONS(&TRAIN, &DEV, &OPTION_UNLABELLED, &OPTION_TEACHER, &OPTION_RULES, &OPTION_PRESET,
                          &OPTION_SET, &SHOTS, &OPTION_SEED, READ_OPTIONS, DATA_OPTIONS, &OPTION_RANKS,
                          &OPTION_STALL_TIMEOUT, &OPTION_QUIET, &OUTPUT)},
    .summary = "Train a model from labelled examples and rules",
    .example = "retag train --train train.csv --rules calls.rules --ranks 2 -o model.h5",
    .collective = true,
    .run = run,
    .write_more_help = settings_write_help,
};
