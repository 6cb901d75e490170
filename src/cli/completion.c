/* The bash completion script, from the tables of commands and options. */
#include "base/dict.h"
#include "cli/help.h"
#include "config/settings.h"

/* For what is no option, the empty reply makes bash complete file names. */
static const char SCRIPT_START[] =
    "# Bash completion for retag, as `retag --bash-completion` prints it.\n"
    "_retag() {\n"
    "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} choices=\n"
    "    [ \"$word\" = = ] && word=\n"
    "    [ \"$before\" = = ] && before=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "    local typed=\"${COMP_WORDS[*]:1:COMP_CWORD-1} \"\n"
    "    typed=${typed#help }\n"
    "    case $typed in\n";

static const char SCRIPT_END[] = "    esac\n"
                                 "    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n"
                                 "}\n"
                                 "complete -o default -F _retag retag\n";

/* Those of a placeholder like fp32|int8, or the presets. */
static void write_values(Buffer *out, const Option *option) {
    const Str placeholder = str_from(option->value);
    const bool presets = (option->flags & OPTION_NAME_OR_PATH) != 0;
    if (!presets && str_count(placeholder, '|') == 0)
        return;
    buffer_printf(out, "        [ \"$before\" = --%s ] && choices='", option->name);
    for (const Preset *preset = PRESETS; presets && preset->name != NULL; preset++)
        buffer_printf(out, " %s", preset->name);
    for (Str rest = placeholder, value; !presets && str_next_piece(&rest, '|', &value);)
        buffer_printf(out, " %.*s", STR_ARGS(value));
    buffer_printf(out, "'\n");
}

static void write_command(Buffer *out, const Signature *signature) {
    buffer_printf(out, "    '%s '*)\n        [[ $word = -* ]] && choices='--help", signature->name);
    for (const Option *const *option = signature->options; *option != NULL; option++)
        buffer_printf(out, " --%s", (*option)->name);
    buffer_printf(out, "'\n");
    for (const Option *const *option = signature->options; *option != NULL; option++)
        write_values(out, *option);
    buffer_printf(out, "        ;;\n");
}

static Str first_word(const Command *command) {
    return (Str){command->signature.name, strcspn(command->signature.name, " ")};
}

/* The second words of the commands that start with `group`. */
static void write_group(Buffer *out, Str group) {
    buffer_printf(out, "    '%.*s ') choices='", STR_ARGS(group));
    for (const Command *const *command = COMMANDS; *command != NULL; command++)
        if (str_equal(first_word(*command), group))
            buffer_printf(out, "%s", (*command)->signature.name + group.size);
    buffer_printf(out, "' ;;\n");
}

void help_write_completion(Buffer *out) {
    Dict firsts = {0};
    buffer_append(out, STR(SCRIPT_START));
    for (const Command *const *command = COMMANDS; *command != NULL; command++) {
        const Str first = first_word(*command);
        if (dict_find(&firsts, first) == NONE && strchr((*command)->signature.name, ' ') != NULL)
            write_group(out, first);
        dict_add(&firsts, first);
        write_command(out, &(*command)->signature);
    }
    buffer_printf(out, "    ' ' | '') choices='help --help --version");
    for (int i = 0; i < dict_count(&firsts); i++)
        buffer_printf(out, " %s", dict_key(&firsts, i).data);
    buffer_printf(out, "' ;;\n%s", SCRIPT_END);
    dict_free(&firsts);
}
