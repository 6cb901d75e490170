#include "cli/options.h"

#include <unistd.h>

#include "par/par.h"
#include "read/fields.h"
#include "read/inputs.h"

const Option OPTION_RANKS = {"ranks", 0, "N", 0, "start mpirun with this many ranks"};
const Option OPTION_STALL_TIMEOUT = {"stall-timeout", 0, "SECONDS", 0,
                                     "give up when no rank progresses this long (default 600; 0 never)"};
const Option OPTION_QUIET = {"quiet", 'q', NULL, 0, "print only warnings and errors"};
const Option OPTION_JSON = {"json", 0, NULL, 0, "print JSON"};

const Option OPTION_TOP = {"top", 0, "N", 0, "the longest list to print (default 20)"};
const Option OPTION_DATA = {"data", 0, "DATA", OPTION_PATH | OPTION_LIST | OPTION_REQUIRED,
                            "labelled files, folders or patterns"};
const Option OPTION_TRAINED_ON = {"train", 0, "DATA", OPTION_PATH | OPTION_LIST,
                                  "the data that the model was trained on"};

const Option OPTION_UNLABELLED = {"unlabelled", 0, "INPUT", OPTION_PATH | OPTION_LIST,
                                  "logs that the rules and the model label, and then learn from"};

const Option OPTION_TEACHER = {"teacher", 0, "DIR", OPTION_PATH,
                               "the folder of a pretrained sentence-transformers model"};
const Option OPTION_PRESET = {"preset", 0, "NAME", OPTION_NAME_OR_PATH,
                              "a named group of settings, or an .ini file of them"};
const Option OPTION_SET = {"set", 0, "KEY=VALUE", OPTION_REPEATS, "change a setting; may be repeated"};
const Option OPTION_SEED = {"seed", 0, "N", 0, "decides everything random (default 1)"};

const Option OPTION_INPUT_FORMAT = {"input-format", 0, "NAME", 0,
                                    "text, csv, tsv, jsonl, json, parquet, yaml, markdown, conll, iob, seq, "
                                    "vtt, srt or captions (default: detected)"};
const Option OPTION_ENCODING = {"encoding", 0, "NAME", 0,
                                "of the input, as iconv names it (default: UTF-8, UTF-16 or Windows-1252)"};
const Option OPTION_HEADER = {"header", 0, "NAME,NAME...", 0,
                              "the columns of a table that has no header line"};
const Option OPTION_WHERE = {"where", 0, "COLUMN=VALUE", OPTION_REPEATS,
                             "read only such rows; also COLUMN!=VALUE; may be repeated"};
const Option OPTION_CALL_COLUMN = {"call-column", 0, "NAME", 0,
                                   "the call's id, or none (default: call_id, conversation_id, ...)"};
const Option OPTION_SPEAKER_COLUMN = {"speaker-column", 0, "NAME", 0,
                                      "who speaks, or none (default: speaker, role, participant)"};
const Option OPTION_TIME_COLUMN = {"time-column", 0, "NAME", 0,
                                   "when the turn starts, or none (default: time, timestamp, start)"};
const Option OPTION_REASON_COLUMN = {
    "reason-column", 0, "NAME", 0, "the call's reason, or none (default: reason, call_reason, disposition)"};
const Option OPTION_CALLS_SPAN_FILES = {"calls-span-files", 0, NULL, 0,
                                        "rows with one call id are one call, in whichever file"};
const Option OPTION_DAY_FIRST = {"day-first", 0, NULL, 0, "read 3/4 as the third of April"};
const Option OPTION_TEXT_COLUMN = {"text-column", 0, "NAME", 0,
                                   "the column with the text (default: text, utterance, transcript)"};
const Option OPTION_ID_COLUMN = {"id-column", 0, "NAME", 0, "the column that identifies a row (default: id)"};
const Option OPTION_INTENT_COLUMN = {"intent-column", 0, "NAME", 0,
                                     "the column with the intent (default: intent, label)"};
const Option OPTION_SLOTS_COLUMN = {
    "slots-column", 0, "NAME", 0,
    "the column with spans, tags or marked-up text, or none (default: slots, tags)"};
const Option OPTION_INTENT_SEPARATOR = {"intent-separator", 0, "TEXT", 0,
                                        "what joins a row's intents in the data, if not #"};

bool options_stall_limit(const Arguments *arguments, int *seconds, Error *error) {
    int64_t value = 600;
    const bool ok = arguments_integer(arguments, &OPTION_STALL_TIMEOUT, 0, 1000000, &value, error);
    *seconds = (int)value;
    return ok;
}

bool options_settings(const Arguments *arguments, Settings *settings, Error *error) {
    const char *preset = arguments_text(arguments, &OPTION_PRESET);
    const StrVector *assignments = arguments_list(arguments, &OPTION_SET);
    *settings = settings_default();
    bool ok = preset == NULL || settings_apply_preset(settings, preset, error);
    for (size_t i = 0; ok && i < assignments->count; i++)
        ok = settings_assign(settings, assignments->items[i], error);
    return ok;
}

bool options_sheet(const Arguments *arguments, Sheet *sheet, Error *error) {
    int64_t top = 20;
    const bool ok = arguments_integer(arguments, &OPTION_TOP, 0, INT32_MAX, &top, error);
    /* mpirun gives its ranks a terminal, even when its own output is a file. */
    *sheet =
        (Sheet){.json = arguments_have(arguments, &OPTION_JSON),
                .colour = isatty(STDOUT_FILENO) && !par_was_launched() &&
                          str_from(getenv("NO_COLOR")).size == 0 && !str_is(str_from(getenv("TERM")), "dumb"),
                .top = (size_t)top};
    return ok;
}

bool options_seed(const Arguments *arguments, int64_t *seed, Error *error) {
    *seed = 1;
    return arguments_integer(arguments, &OPTION_SEED, 0, INT64_MAX, seed, error);
}

/* Examples need not have the column by which --where selects from logs, nor the other way round. */
static void share_where(const Arguments *arguments, ReadOptions *options) {
    StrVector names = {0};
    for (size_t i = 0; i < arguments->given.count; i++) {
        const Argument *argument = &arguments->given.items[i];
        if (name_is_among(str_from(argument->option->name), "train dev test data unlabelled"))
            VECTOR_APPEND(names, argument->values.items, argument->values.count);
    }
    read_options_share_where(options, &names);
    VECTOR_FREE(names);
}

bool options_read(const Arguments *arguments, ReadOptions *options, Error *error) {
    *options = (ReadOptions){
        .format = arguments_text(arguments, &OPTION_INPUT_FORMAT),
        .text_column = arguments_text(arguments, &OPTION_TEXT_COLUMN),
        .id_column = arguments_text(arguments, &OPTION_ID_COLUMN),
        .intent_column = arguments_text(arguments, &OPTION_INTENT_COLUMN),
        .slots_column = arguments_text(arguments, &OPTION_SLOTS_COLUMN),
        .intent_separator = arguments_text(arguments, &OPTION_INTENT_SEPARATOR),
        .call_column = arguments_text(arguments, &OPTION_CALL_COLUMN),
        .speaker_column = arguments_text(arguments, &OPTION_SPEAKER_COLUMN),
        .time_column = arguments_text(arguments, &OPTION_TIME_COLUMN),
        .reason_column = arguments_text(arguments, &OPTION_REASON_COLUMN),
        .calls_span_files = arguments_have(arguments, &OPTION_CALLS_SPAN_FILES),
        .day_first = arguments_have(arguments, &OPTION_DAY_FIRST),
        .encoding = arguments_text(arguments, &OPTION_ENCODING),
        .header = arguments_text(arguments, &OPTION_HEADER),
        .where = arguments_list(arguments, &OPTION_WHERE),
    };
    if (!read_options_check(options, error))
        return false;
    share_where(arguments, options);
    return true;
}

void options_know_parties(ReadOptions *options, const RuleSet *rules) {
    options->speakers = rules != NULL ? &rules->speakers : NULL;
    options->parties = rules != NULL ? &rules->parties : NULL;
}

bool options_load_calls(Batch *dataset, const Arguments *arguments, const Option *option,
                        const Settings *settings, const RuleSet *rules, Error *error) {
    const StrVector *names = arguments_list(arguments, option);
    ReadOptions read;
    const bool ok = options_read(arguments, &read, error);
    read.whole_calls = true;
    options_know_parties(&read, rules);
    if (!ok || (names->count > 0 && !dataset_load(dataset, names, &read, error)))
        return false;
    if (settings != NULL && settings->joined == JOINED_FIRST)
        batch_keep_first_intent(dataset);
    return true;
}

bool options_check_teaching(const Arguments *arguments, bool has_examples, bool has_rules, Error *error) {
    return has_examples || (has_rules && arguments_have(arguments, &OPTION_UNLABELLED)) ||
           FAIL_USAGE(error, "%s needs --train, or else --rules and --unlabelled",
                      arguments->signature->name);
}

bool options_open_pool(Pool *pool, const Pool **opened, const Arguments *arguments, const RuleSet *rules,
                       const Par *par, Error *error) {
    const StrVector *names = arguments_list(arguments, &OPTION_UNLABELLED);
    ReadOptions read;
    *opened = names->count > 0 ? pool : NULL;
    if (names->count == 0)
        return true;
    const bool ok = options_read(arguments, &read, error);
    options_know_parties(&read, rules);
    return ok && pool_open(pool, names, &read, par, error);
}

bool options_open_teacher(Encoder **teacher, const Arguments *arguments, const Par *par, Error *error) {
    const char *folder = arguments_text(arguments, &OPTION_TEACHER);
    *teacher = folder != NULL ? encoder_load(folder, error) : NULL;
    return par_agree(par, folder == NULL || *teacher != NULL, error);
}

bool options_name_standard_input(const Arguments *arguments) {
    bool named = false;
    for (size_t i = 0; i < arguments->given.count; i++) {
        const Argument *argument = &arguments->given.items[i];
        const int flags = OPTION_PATH | OPTION_LIST;
        for (size_t v = 0; (argument->option->flags & flags) == flags && v < argument->values.count; v++) {
            char *file = input_file(argument->values.items[v].data);
            named |= input_is_standard(file);
            free(file);
        }
    }
    return named;
}
