/* Options that several commands share, and what they load. */
#ifndef RETAG_CLI_OPTIONS_H
#define RETAG_CLI_OPTIONS_H

#include "config/arguments.h"
#include "config/settings.h"
#include "encoder/encoder.h"
#include "inspect/sheet.h"
#include "read/dataset.h"
#include "rules/rules.h"
#include "train/pool.h"

extern const Option OPTION_RANKS, OPTION_STALL_TIMEOUT, OPTION_QUIET, OPTION_JSON, OPTION_TOP, OPTION_SEED;
extern const Option OPTION_PRESET, OPTION_SET, OPTION_DATA, OPTION_TRAINED_ON, OPTION_UNLABELLED,
    OPTION_TEACHER;

/* For reading rows, and for reading their labels. */
extern const Option OPTION_INPUT_FORMAT, OPTION_ENCODING, OPTION_HEADER, OPTION_TEXT_COLUMN, OPTION_ID_COLUMN,
    OPTION_CALL_COLUMN, OPTION_SPEAKER_COLUMN, OPTION_TIME_COLUMN, OPTION_CALLS_SPAN_FILES, OPTION_DAY_FIRST,
    OPTION_WHERE;
extern const Option OPTION_INTENT_COLUMN, OPTION_SLOTS_COLUMN, OPTION_REASON_COLUMN, OPTION_INTENT_SEPARATOR;
#define READ_OPTIONS                                                                                \
    &OPTION_INPUT_FORMAT, &OPTION_ENCODING, &OPTION_HEADER, &OPTION_TEXT_COLUMN, &OPTION_ID_COLUMN, \
        &OPTION_CALL_COLUMN, &OPTION_SPEAKER_COLUMN, &OPTION_TIME_COLUMN, &OPTION_CALLS_SPAN_FILES, \
        &OPTION_DAY_FIRST, &OPTION_WHERE
#define DATA_OPTIONS \
    &OPTION_INTENT_COLUMN, &OPTION_SLOTS_COLUMN, &OPTION_REASON_COLUMN, &OPTION_INTENT_SEPARATOR

bool options_stall_limit(const Arguments *arguments, int *seconds, Error *error);
bool options_settings(const Arguments *arguments, Settings *settings, Error *error);
bool options_sheet(const Arguments *arguments, Sheet *sheet, Error *error); /* empty, for standard output */
bool options_seed(const Arguments *arguments, int64_t *seed, Error *error);
bool options_read(const Arguments *arguments, ReadOptions *options, Error *error);
void options_know_parties(ReadOptions *options, const RuleSet *rules); /* for --where; they may be NULL */
bool options_name_standard_input(const Arguments *arguments);          /* among the files to read rows from */

/* The labelled data that `option` names, if any, as whole calls, with its intents as a model of those
 * `settings` has them. They may be NULL, as may the rules. */
bool options_load_calls(Batch *dataset, const Arguments *arguments, const Option *option,
                        const Settings *settings, const RuleSet *rules, Error *error);

/* Fails unless there is something to learn from: examples, or else rules and logs. */
bool options_check_teaching(const Arguments *arguments, bool has_examples, bool has_rules, Error *error);

/* Collective. Opens the logs that --unlabelled names, and points `*opened` to them; or to NULL. */
bool options_open_pool(Pool *pool, const Pool **opened, const Arguments *arguments, const RuleSet *rules,
                       const Par *par, Error *error);

/* Collective. Loads it, or sets NULL without --teacher. The caller destroys it, even after a failure. */
bool options_open_teacher(Encoder **teacher, const Arguments *arguments, const Par *par, Error *error);

#endif
