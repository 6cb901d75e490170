/* Finds the command, starts the ranks, and turns a failure into one message and an exit code. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <unistd.h>

#include "base/log.h"
#include "base/stop.h"
#include "base/version.h"
#include "cli/help.h"
#include "cli/options.h"
#include "cli/output.h"
#include "kernel/kernel.h"

static bool has_word(int count, char *const *words, const char *wanted) {
    for (int i = 0; i < count && strcmp(words[i], "--") != 0; i++)
        if (strcmp(words[i], wanted) == 0)
            return true;
    return false;
}

/* A command's name is one word or two. */
static const Command *take_command(int *count, char *const **words, Error *error) {
    char *pair = str_format("%s %s", (*words)[0], *count > 1 ? (*words)[1] : "");
    const Command *command = command_find(str_from(pair), error);
    const int taken = command != NULL ? 2 : 1;
    free(pair);
    command = command != NULL ? command : command_find(str_from((*words)[0]), error);
    *count -= taken;
    *words += taken;
    return command;
}

static void write_version(Buffer *text) {
    buffer_printf(text, "retag %s (%s kernels)\n", RETAG_VERSION, kernels()->name);
}

typedef void AboutWriter(Buffer *text);

/* For a word that asks about the program itself; or NULL. */
static AboutWriter *find_about(int count, char *const *words) {
    return has_word(count, words, "--version")           ? write_version
           : has_word(count, words, "--man-page")        ? help_write_man_page
           : has_word(count, words, "--bash-completion") ? help_write_completion
                                                         : NULL;
}

static bool print_about(const Command *command, AboutWriter *about, Error *error) {
    Buffer text = {0};
    if (about != NULL)
        about(&text);
    else
        help_write(&text, command);
    const bool ok = print_output(buffer_str(&text), error);
    VECTOR_FREE(text);
    return ok;
}

/* Runs the same command line under mpirun, where --ranks is then ignored. Returns only on failure.
 * From a step's shell, mpirun would take the step's tasks for the most ranks that fit, whatever its cores. */
static bool relaunch(int argc, char *const *argv, const char *ranks, Error *error) {
    char program[PATH_MAX] = {0};
    const char **words = NEW_ARRAY(const char *, argc + 5);
    int count = 0;
    words[count++] = "mpirun";
    if (par_is_in_step_shell()) {
        words[count++] = "--oversubscribe";
        setenv("SLURM_OVERLAP", "1", 0); /* its daemons on other nodes are a step beside the shell's */
    }
    words[count++] = "-n";
    words[count++] = ranks;
    words[count++] = readlink("/proc/self/exe", program, sizeof program - 1) > 0 ? program : argv[0];
    for (int i = 1; i < argc; i++)
        words[count++] = argv[i];
    execvp(words[0], (char *const *)words);
    const int code = errno;
    free((void *)words);
    return FAIL(error, "cannot start mpirun for --ranks: %s; load your MPI module, or install openmpi-bin",
                strerror(code));
}

static bool run_command(const Command *command, const Arguments *arguments, int argc, char *const *argv,
                        const Par *par, Error *error) {
    int64_t ranks = 1;
    if (!arguments_integer(arguments, &OPTION_RANKS, 1, 1 << 20, &ranks, error))
        return false;
    if (ranks > 1 && !par_was_launched() && arguments_text_by_name(arguments, "announce") == NULL) {
        if (command->before_launch != NULL)
            command->before_launch(arguments);
        return relaunch(argc, argv, arguments_text(arguments, &OPTION_RANKS), error);
    }
    if (!command->collective)
        stop_at_once();
    return command_run(command, arguments, par, error);
}

static bool dispatch(int argc, char *const *argv, const Par *par, Error *error) {
    const bool asks_help = argc > 1 && strcmp(argv[1], "help") == 0;
    int count = argc - 1 - asks_help;
    char *const *words = argv + 1 + asks_help;
    const bool help = asks_help || has_word(count, words, "--help") || has_word(count, words, "-h");
    AboutWriter *about = find_about(count, words);
    const Command *command = NULL;
    if (count > 0 && words[0][0] != '-' && (command = take_command(&count, &words, error)) == NULL && !help)
        return false;
    if (help || about != NULL)
        return par_rank(par) != 0 || print_about(command, about, error);
    if (command == NULL)
        return FAIL_USAGE(error, "a command must come first; `retag --help` lists them");
    Arguments arguments = {.signature = &command->signature};
    const bool ok = par_agree(par, arguments_parse(&arguments, count, words, error), error) &&
                    run_command(command, &arguments, argc, argv, par, error);
    arguments_free(&arguments);
    return ok;
}

int main(int argc, char **argv) {
    Error error = {0};
    Par *par = NULL;
    signal(SIGXFSZ, SIG_IGN); /* a file size limit then gives an error like a full disk */
    stop_catch_signals();
    bool ok = par_start(&par, &error);
    if (par_rank(par) != 0)
        log_set_level(LOG_SILENT);
    ok = ok && par_agree(par, kernels_check_environment(&error), &error) && dispatch(argc, argv, par, &error);
    if (!ok && par_rank(par) == 0)
        log_error(&error);
    par_stop(par);
    return ok ? STATUS_OK : (int)error.status;
}
