#include <inttypes.h>

#include "base/file.h"
#include "base/log.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cli/output.h"
#include "study/sweep.h"
#include "study/tables.h"

static const Option TRAIN = {"train", 0, "DATA", OPTION_PATH | OPTION_LIST,
                             "labelled data that every cell draws its examples from"};
static const Option DEV = {"dev", 0, "DATA", OPTION_PATH | OPTION_LIST,
                           "labelled data that chooses each cell's best epoch"};
static const Option TEST = {"test", 0, "DATA", OPTION_PATH | OPTION_LIST | OPTION_REQUIRED,
                            "labelled data that scores every cell"};
static const Option TEST_RULES = {"test-rules", 0, "FILE", OPTION_PATH,
                                  "score every model with these rules in place of its own"};
static const Option PRESETS_AXIS = {"presets", 0, "NAME", OPTION_NAME_OR_PATH | OPTION_LIST,
                                    "presets, or .ini files of settings"};
static const Option RULES = {"rules", 0, "FILE", OPTION_PATH | OPTION_LIST,
                             "rule files; each is also scored alone"};
static const Option HEADS = {"heads", 0, "NAME", OPTION_LIST, "any of intent, slot and both"};
static const Option SHOTS = {"shots", 0, "K", OPTION_LIST, "examples an intent, or all (the default)"};
static const Option SEEDS = {"seeds", 0, "N", OPTION_LIST, "numbers, or ranges such as 1-5 (default 1)"};
static const Option VARY = {"vary", 0, "KEY=A,B", OPTION_REPEATS, "make a setting an axis; may be repeated"};
static const Option SET = {"set", 0, "KEY=VALUE", OPTION_REPEATS,
                           "change a setting in every cell; may be repeated"};
static const Option TASK = {"task", 0, "I/N", 0,
                            "run only share I of N (default: this task's, in a Slurm array)"};
static const Option CELLS = {"cells", 0, "FOLDER", OPTION_PATH,
                             "where finished cells are kept (default SWEEP.h5.cells)"};
static const Option TABLES = {"tables", 0, "FILE.md", OPTION_PATH, "also write the tables here"};
static const Option CSV = {"csv", 0, "FILE.csv", OPTION_PATH, "write the means and spreads as CSV"};
static const Option PLOT = {"plot", 0, "FILE.svg", OPTION_PATH, "draw the learning curves"};
static const Option OUTPUT = {"output", 'o', "SWEEP.h5", OPTION_PATH | OPTION_REQUIRED,
                              "the file of every cell's scores"};

static const struct {
    const Option *option;
    void (*write)(Buffer *out, const Sweep *sweep); /* NULL for the sweep file itself */
} OUTPUTS[] = {
    {&OUTPUT, NULL}, {&TABLES, sweep_write_markdown}, {&CSV, sweep_write_csv}, {&PLOT, sweep_write_svg}};

typedef struct {
    Grid grid;
    Batch train, dev, test;
    Pool unlabelled;
    RuleSet *test_rules;
    SweepTask task;
} SweepSetup;

static int64_t environment_number(const char *name, int64_t fallback) {
    int64_t number = 0;
    return str_to_integer(str_from(getenv(name)), &number) && number >= 0 ? number : fallback;
}

/* Slurm tells a task only the array's size, ends and step, so its place is known only if the ids
 * are evenly spaced. */
static bool find_array_task(SweepTask *task, Error *error) {
    const int64_t id = environment_number("SLURM_ARRAY_TASK_ID", NONE);
    const int64_t count = environment_number("SLURM_ARRAY_TASK_COUNT", 1);
    *task = (SweepTask){0, 1};
    if (id == NONE || count <= 1)
        return true;
    const int64_t first = environment_number("SLURM_ARRAY_TASK_MIN", 0);
    const int64_t step = MAX(environment_number("SLURM_ARRAY_TASK_STEP", 1), 1);
    const int64_t last = environment_number("SLURM_ARRAY_TASK_MAX", NONE);
    *task = (SweepTask){(id - first) / step, count};
    if (id < first || task->index >= count || (last != NONE && (last - first) / step != count - 1))
        return FAIL_USAGE(error,
                          "the ids of this Slurm array have gaps, so its tasks cannot share the cells; "
                          "submit a range, such as --array=1-8: finished cells are not run again");
    return true;
}

static bool parse_task(SweepTask *task, const Arguments *arguments, Error *error) {
    const Str text = str_from(arguments_text(arguments, &TASK));
    const size_t slash = str_find(text, '/');
    if (text.size == 0)
        return find_array_task(task, error);
    if (slash == text.size || !str_to_integer(str_slice(text, 0, slash), &task->index) ||
        !str_to_integer(str_after(text, slash + 1), &task->count) || task->index < 1 ||
        task->index > task->count)
        return FAIL_USAGE(error, "--task cannot be \"%.*s\"; write it like 2/8, counting from 1",
                          STR_BRIEF(text));
    task->index--;
    return true;
}

static bool load(SweepSetup *setup, const Arguments *arguments, Error *error) {
    const SweepAxes axes = {.presets = arguments_list(arguments, &PRESETS_AXIS),
                            .rules = arguments_list(arguments, &RULES),
                            .heads = arguments_list(arguments, &HEADS),
                            .shots = arguments_list(arguments, &SHOTS),
                            .seeds = arguments_list(arguments, &SEEDS),
                            .fixed = arguments_list(arguments, &SET),
                            .varied = arguments_list(arguments, &VARY)};
    const StrVector *train = arguments_list(arguments, &TRAIN);
    const char *test_rules = arguments_text(arguments, &TEST_RULES);
    if (!options_check_teaching(arguments, train->count > 0, axes.rules->count > 0, error))
        return false;
    return parse_task(&setup->task, arguments, error) && grid_make(&setup->grid, &axes, error) &&
           (test_rules == NULL || (setup->test_rules = ruleset_load(test_rules, error)) != NULL) &&
           options_load_calls(&setup->train, arguments, &TRAIN, NULL, NULL, error) &&
           options_load_calls(&setup->test, arguments, &TEST, NULL, NULL, error) &&
           options_load_calls(&setup->dev, arguments, &DEV, NULL, NULL, error);
}

/* Before the work, so that hours are not spent on results with nowhere to go. */
static bool prepare_outputs(const Arguments *arguments, Error *error) {
    for (size_t i = 0; i < COUNT_OF(OUTPUTS); i++) {
        const char *path = arguments_text(arguments, OUTPUTS[i].option);
        for (size_t other = 0; path != NULL && other < i; other++)
            if (str_is(str_from(arguments_text(arguments, OUTPUTS[other].option)), path))
                return FAIL_USAGE(error, "--%s and --%s both name %s; give each its own file",
                                  OUTPUTS[other].option->name, OUTPUTS[i].option->name, path);
        if (path != NULL && (!options_protect_inputs(arguments, OUTPUTS[i].option, error) ||
                             !file_prepare_output(path, error)))
            return false;
    }
    return true;
}

static bool write_outputs(const Sweep *sweep, const Arguments *arguments, Error *error) {
    Buffer text = {0};
    bool ok = sweep_save(sweep, arguments_text(arguments, &OUTPUT), error);
    for (size_t i = 0; ok && i < COUNT_OF(OUTPUTS); i++) {
        const char *path = arguments_text(arguments, OUTPUTS[i].option);
        if (path == NULL || OUTPUTS[i].write == NULL)
            continue;
        OUTPUTS[i].write(&text, sweep);
        ok = file_replace(path, buffer_str(&text), error);
        text.count = 0;
    }
    sweep_write_markdown(&text, sweep);
    ok = ok && print_output(buffer_str(&text), error);
    VECTOR_FREE(text);
    return ok;
}

static bool conclude(const Sweep *sweep, int64_t missing, const Arguments *arguments, Error *error) {
    const char *output = arguments_text(arguments, &OUTPUT);
    if (missing > 0) {
        log_info("this task is done; other tasks have %" PRId64
                 " cell%s left, and the last to finish writes %s",
                 missing, plural(missing), output);
        return true;
    }
    if (!write_outputs(sweep, arguments, error))
        return false;
    const int64_t diverged = sweep_count_diverged(sweep);
    if (diverged > 0)
        log_warning("%" PRId64 " cell%s diverged, and the means leave them out; try a lower learning_rate",
                    diverged, plural(diverged));
    log_info("wrote %s: %zu cell%s", output, sweep->cells.count, plural((int64_t)sweep->cells.count));
    return true;
}

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    const bool leader = par_rank(par) == 0;
    const char *chosen = arguments_text(arguments, &CELLS);
    char *folder = chosen != NULL ? str_copy(str_from(chosen))
                                  : str_format("%s.cells", arguments_text(arguments, &OUTPUT));
    SweepSetup setup = {0};
    int64_t missing = 0;
    bool ok = par_agree(par, load(&setup, arguments, error), error) &&
              par_agree(par, !leader || prepare_outputs(arguments, error), error);
    SweepJob job = {.grid = &setup.grid,
                    .train = &setup.train,
                    .dev = &setup.dev,
                    .test = &setup.test,
                    .test_rules = setup.test_rules,
                    .folder = folder,
                    .task = setup.task};
    ok = ok && options_open_teacher(&job.teacher, arguments, par, error) &&
         options_open_pool(&setup.unlabelled, &job.unlabelled, arguments, NULL, par, error) &&
         sweep_run(&job, par, &missing, error) &&
         par_agree(par, !leader || conclude(&setup.grid.sweep, missing, arguments, error), error);
    grid_free(&setup.grid);
    batch_free(&setup.train);
    batch_free(&setup.dev);
    batch_free(&setup.test);
    pool_free(&setup.unlabelled);
    encoder_destroy(job.teacher);
    ruleset_destroy(setup.test_rules);
    free(folder);
    return ok;
}

const Command COMMAND_SWEEP = {
    .signature = {"sweep", NULL,
                  OPTIONS(&TRAIN, &DEV, &TEST, &OPTION_UNLABELLED, &OPTION_TEACHER, &PRESETS_AXIS, &RULES,
                          &TEST_RULES, &HEADS, &SHOTS, &SEEDS, &VARY, &SET, READ_OPTIONS, DATA_OPTIONS, &TASK,
                          &CELLS, &TABLES, &CSV, &PLOT, &OPTION_RANKS, &OPTION_QUIET, &OUTPUT)},
    .summary = "Train and score a grid of models, and tabulate the results",
    .example =
        "retag sweep --train train.csv --test test.csv --presets baseline both --shots 5 20 --seeds 1-5 "
        "--rules calls.rules -o sweep.h5",
    .collective = true,
    .run = run,
    .write_more_help = settings_write_help,
};
