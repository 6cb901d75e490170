#include "cli/command.h"

#include "base/file.h"
#include "base/log.h"
#include "cli/options.h"
#include "read/inputs.h"

const Command *const COMMANDS[] = {
    &COMMAND_PEEK,       &COMMAND_TRAIN,         &COMMAND_ANNOTATE,
    &COMMAND_EVAL,       &COMMAND_EXPLAIN,       &COMMAND_QUEUE,
    &COMMAND_DISCOVER,   &COMMAND_EXPORT,        &COMMAND_DIFF,
    &COMMAND_REPORT,     &COMMAND_PUBLISH,       &COMMAND_INFO,
    &COMMAND_VERIFY,     &COMMAND_RULES_TEST,    &COMMAND_RULES_STATS,
    &COMMAND_RULES_GREP, &COMMAND_RULES_SUGGEST, &COMMAND_RULES_IMPORT,
    &COMMAND_RUN,        &COMMAND_SWEEP,         NULL,
};

const Command *command_find(Str name, Error *error) {
    const char *nearest = NULL;
    for (const Command *const *command = COMMANDS; *command != NULL; command++) {
        const Str known = str_from((*command)->signature.name);
        if (str_equal_caseless(name, known))
            return *command;
        if (nearest == NULL && (str_is_within(name, known, 2) ||
                                str_equal_caseless(name, str_slice(known, 0, str_find(known, ' ')))))
            nearest = known.data;
    }
    if (nearest != NULL)
        error_set(error, STATUS_USAGE, "unknown command \"%.*s\"; did you mean `%s`?", STR_BRIEF(name),
                  nearest);
    else
        error_set(error, STATUS_USAGE, "unknown command \"%.*s\"; `retag --help` lists them",
                  STR_BRIEF(name));
    return NULL;
}

/* Collective. Gives each rank a copy of rank 0's standard input. */
static bool share_standard_input(const Par *par, Error *error) {
    if (input_has_copy())
        return true;
    Buffer piece = {0};
    bool ok = par_agree(par, input_start_copy(error), error);
    for (bool more = true; ok && more; more = piece.count > 0) {
        ok = par_rank(par) != 0 || input_read_standard(&piece, error);
        par_broadcast(par, &piece);
        ok = par_agree(par, ok && input_extend_copy(buffer_str(&piece), error), error);
    }
    VECTOR_FREE(piece);
    return ok || FAIL_WITHIN(error, "standard input is copied to the folder that TMPDIR names: ");
}

/* Collective. */
static bool run_on_first_rank(const Command *command, const Arguments *arguments, const Par *par,
                              Error *error) {
    const bool ok = par_rank(par) != 0 || command->run(arguments, NULL, error);
    par_rest(par);
    return par_agree(par, ok, error);
}

bool command_run(const Command *command, const Arguments *arguments, const Par *par, Error *error) {
    const LogLevel level = log_set_level(LOG_WARNINGS);
    log_set_level(arguments_have(arguments, &OPTION_QUIET) ? MIN(level, LOG_WARNINGS) : level);
    const bool ok = (!options_name_standard_input(arguments) || share_standard_input(par, error)) &&
                    (command->collective ? command->run(arguments, par, error)
                                         : run_on_first_rank(command, arguments, par, error));
    log_set_level(level);
    return ok;
}
