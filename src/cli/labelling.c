#include "cli/labelling.h"

#include <math.h>

#include "cli/kept.h"
#include "cli/options.h"
#include "read/clock.h"

const Option OPTION_MODEL = {"model", 0, "MODEL.h5", OPTION_PATH,
                             "a trained model; without one, the rules alone label"};
const Option OPTION_RULES = {"rules", 0, "FILE", OPTION_PATH,
                             "a rule file; it replaces those that a model carries"};
const Option OPTION_PRECISION = {"precision", 0, "fp32|int8", 0, "of the network's products (default int8)"};
const Option OPTION_THRESHOLD = {"threshold", 0, "P", 0, "give no intent below this confidence, from 0 to 1"};
const Option OPTION_NOW = {"now", 0, "DATE", 0, "what \"tomorrow\" counts from, in turns that have no date"};

static bool parse_precision(const Arguments *arguments, Precision *precision, Error *error) {
    const char *name = arguments_text(arguments, &OPTION_PRECISION);
    *precision = name != NULL && strcmp(name, "fp32") == 0 ? PRECISION_FP32 : PRECISION_INT8;
    return name == NULL || strcmp(name, "int8") == 0 || strcmp(name, "fp32") == 0 ||
           FAIL_USAGE(error, "--precision cannot be \"%s\"; use fp32 or int8", name);
}

static bool parse_calendar(const Arguments *arguments, ValueContext *calendar, Error *error) {
    enum { DAY = 86400 };
    const char *text = arguments_text(arguments, &OPTION_NOW);
    *calendar = (ValueContext){.day_first = arguments_have(arguments, &OPTION_DAY_FIRST)};
    if (text == NULL)
        return true;
    const TurnTime time = turn_time_read(str_from(text), calendar->day_first);
    if (!time.dated)
        return FAIL_USAGE(error, "--now cannot be \"%s\"; write it like 2031-01-14 or 2031-01-14T09:30",
                          text);
    calendar->has_now = true;
    calendar->now = (int64_t)floor(time.seconds) + time.zone;
    calendar->lacks_clock = calendar->now % DAY == 0 && strchr(text, ':') == NULL;
    return true;
}

bool labelling_load(Labelling *labelling, const Arguments *arguments, Error *error) {
    const char *model = arguments_text(arguments, &OPTION_MODEL);
    const char *rules = arguments_text(arguments, &OPTION_RULES);
    if (model == NULL && rules == NULL)
        return FAIL_USAGE(error, "%s needs --model, --rules or both", arguments->signature->name);
    return labelling_load_files(labelling, model, rules, arguments, error);
}

bool labelling_load_files(Labelling *labelling, const char *model, const char *rules,
                          const Arguments *arguments, Error *error) {
    LabelOptions *options = &labelling->options;
    options->notices = &labelling->notices;
    if (!parse_precision(arguments, &options->precision, error) ||
        !parse_calendar(arguments, &options->calendar, error) ||
        !arguments_number(arguments, &OPTION_THRESHOLD, 0, 1, &options->threshold, error))
        return false;
    if (model != NULL && (options->model = labelling->model = kept_load_model(model, error)) == NULL)
        return false;
    options->rules = labelling->rules = rules != NULL || model == NULL
                                            ? kept_load_rules(rules, error)
                                            : ruleset_restore(&labelling->model->rules, error);
    if (options->rules != NULL)
        label_options_warn(options);
    return options->rules != NULL && label_options_check(options, error);
}

void labelling_free(Labelling *labelling) {
    kept_release_model(labelling->model);
    kept_release_rules(labelling->rules);
    dict_free(&labelling->notices);
}
