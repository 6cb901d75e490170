#include "cli/help.h"

static void write_overview(Buffer *help) {
    buffer_printf(help,
                  "retag labels utterances with an intent and slot spans, from your regular expressions\n"
                  "and a Bi-LSTM.\n\nUsage: retag COMMAND [OPTIONS]\n\n");
    for (const Command *const *command = COMMANDS; *command != NULL; command++)
        buffer_printf(help, "  %-14s%s\n", (*command)->signature.name, (*command)->summary);
    buffer_printf(help,
                  "\n`retag COMMAND --help` describes a command, and `retag --version` this build.\n"
                  "Commands that take --ranks also run under mpirun or srun.\n\n"
                  "Exit codes: 0 done; 1 failed, and an earlier output is untouched; 2 wrong usage;\n"
                  "3 done, but an input could not be read in full; 4 a gate failed; 75 stopped, and the\n"
                  "same command continues.\n");
}

void help_write(Buffer *help, const Command *command) {
    if (command == NULL) {
        write_overview(help);
        return;
    }
    signature_write_usage(&command->signature, help);
    buffer_printf(help, "\n%s.\n\n", command->summary);
    signature_write_options(&command->signature, help);
    if (command->write_more_help != NULL)
        command->write_more_help(help);
    buffer_printf(help, "\nExample:\n  %s\n", command->example);
}
