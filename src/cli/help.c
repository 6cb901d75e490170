#include "cli/help.h"

#include "base/version.h"

static const char PURPOSE[] =
    "retag labels utterances with an intent and slot spans, from your regular expressions\n"
    "and a Bi-LSTM.\n";
static const char ADVICE[] = "`retag COMMAND --help` describes a command, and `retag --version` this build.\n"
                             "`retag --man-page` and `retag --bash-completion` print those files.\n"
                             "Commands that take --ranks also run under mpirun or srun.\n";
static const char EXIT_CODES[] =
    "0 done; 1 failed, and an earlier output is untouched; 2 wrong usage;\n"
    "3 done, but an input could not be read in full; 4 a gate failed; 75 stopped, and the\n"
    "same command continues.\n";

static void write_overview(Buffer *help) {
    buffer_printf(help, "%s\nUsage: retag COMMAND [OPTIONS]\n\n", PURPOSE);
    for (const Command *const *command = COMMANDS; *command != NULL; command++)
        buffer_printf(help, "  %-15s%s\n", (*command)->signature.name, (*command)->summary);
    buffer_printf(help, "\n%s\nExit codes: %s", ADVICE, EXIT_CODES);
}

void help_write(Buffer *help, const Command *command) {
    if (command == NULL) {
        write_overview(help);
        return;
    }
    buffer_printf(help, "Usage: ");
    signature_write_usage(&command->signature, help);
    buffer_printf(help, "\n%s.\n\n", command->summary);
    signature_write_options(&command->signature, help);
    if (command->write_more_help != NULL)
        command->write_more_help(help);
    buffer_printf(help, "\nExample:\n  %s\n", command->example);
}

/* `macros` come first, and the text after them is escaped. */
static void add_roff(Buffer *out, const char *macros, Str text) {
    buffer_append(out, str_from(macros));
    text = str_trim(text);
    for (size_t i = 0; i < text.size; i++) {
        const char c = text.data[i];
        if (c == '.' && (i == 0 || text.data[i - 1] == '\n'))
            buffer_append(out, STR("\\&"));
        buffer_append(out, c == '-'    ? STR("\\-")
                           : c == '\\' ? STR("\\e")
                           : c == '\'' ? STR("\\(aq")
                           : c == '`'  ? STR("\\(ga")
                                       : (Str){&c, 1});
    }
    buffer_push(out, '\n');
}

static void add_roff_option(Buffer *out, const Signature *signature, const Option *option, Buffer *scratch) {
    scratch->count = 0;
    signature_write_option_name(signature, option, scratch);
    add_roff(out, ".TP\n.B ", buffer_str(scratch));
    add_roff(out, "", str_from(option->help));
}

static void add_roff_command(Buffer *out, const Command *command) {
    const Signature *signature = &command->signature;
    Buffer text = {0};
    signature_write_usage(signature, &text);
    add_roff(out, ".SS ", buffer_str(&text));
    add_roff(out, "", str_from(command->summary));
    if (signature->operands != NULL)
        add_roff_option(out, signature, signature->operands, &text);
    for (const Option *const *option = signature->options; *option != NULL; option++)
        add_roff_option(out, signature, *option, &text);
    text.count = 0;
    if (command->write_more_help != NULL)
        command->write_more_help(&text);
    buffer_printf(&text, "\nExample:\n  %s", command->example);
    add_roff(out, ".PP\n.nf\n", buffer_str(&text));
    buffer_printf(out, ".fi\n");
    VECTOR_FREE(text);
}

void help_write_man_page(Buffer *out) {
    buffer_printf(out,
                  ".TH RETAG 1 \"\" \"retag %s\"\n.nh\n.ad l\n.SH NAME\nretag \\- label utterances with "
                  "intents and slots\n"
                  ".SH SYNOPSIS\n.B retag\nCOMMAND [OPTIONS]\n",
                  RETAG_VERSION);
    add_roff(out, ".SH DESCRIPTION\n", STR(PURPOSE));
    add_roff(out, ".PP\n", STR(ADVICE));
    buffer_printf(out, ".SH COMMANDS\n");
    for (const Command *const *command = COMMANDS; *command != NULL; command++)
        add_roff_command(out, *command);
    add_roff(out, ".SH EXIT STATUS\n", STR(EXIT_CODES));
    add_roff(out, ".SH FILES\n",
             STR("Under the prefix that holds bin/retag, share/doc/retag has the manual, and share/retag\n"
                 "has job files, presets, rule sets, schemas and sbatch scripts."));
    buffer_printf(out, ".SH SEE ALSO\n.BR mpirun (1),\n.BR sbatch (1),\n.BR pcre2pattern (3)\n");
}
