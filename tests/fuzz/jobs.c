/* The input as a job file, and as a preset. No step is run. */
#include "config/jobfile.h"
#include "config/settings.h"
#include "fuzz.h"

static const Signature *find_step(Str name, Error *error) {
    static const Option INPUT = {"input", 0, "INPUT", OPTION_PATH | OPTION_LIST | OPTION_REQUIRED, ""};
    static const Option SET = {"set", 0, "KEY=VALUE", OPTION_REPEATS, ""};
    static const Option PRESET = {"preset", 0, "NAME", OPTION_NAME_OR_PATH, ""};
    static const Option QUIET = {"quiet", 'q', NULL, 0, ""};
    static const Option *const OPTIONS[] = {&SET, &PRESET, &QUIET, NULL};
    static const Signature STEP = {"step", &INPUT, OPTIONS};
    return name.size > 0 || FAIL(error, "no name") ? &STEP : NULL;
}

void fuzz_one(Str input, const char *variant) {
    (void)variant;
    Str variable = STR("OUT=a b");
    JobSteps steps = {0};
    Settings settings = settings_default();
    Error error;
    JobFile file = {.path = fuzz_file("job.ini", input)};
    jobfile_open(&file, &(StrVector){&variable, 1, 1}, 0, &error);
    jobfile_read_steps(&file, &steps, find_step, &error);
    jobfile_close(&file);
    jobfile_free(&steps);
    settings_read(&settings, input, "preset.ini", &error);
}
