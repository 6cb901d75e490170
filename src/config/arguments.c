#include "config/arguments.h"

#include <inttypes.h>

#include "config/ini.h"

static bool has_flag(const Option *option, int flag) {
    return (option->flags & flag) == flag;
}

const Option *signature_find(const Signature *signature, Str name, Error *error) {
    const Option *nearest = NULL;
    for (const Option *const *option = signature->options; *option != NULL; option++) {
        if (ini_key_is(name, (*option)->name))
            return *option;
        if (name.size > 2 && str_is_within(name, str_from((*option)->name), 2))
            nearest = *option;
    }
    if (nearest != NULL)
        error_set(error, STATUS_USAGE, "%s has no option \"%.*s\"; did you mean --%s?", signature->name,
                  STR_BRIEF(name), nearest->name);
    else
        error_set(error, STATUS_USAGE, "%s has no option \"%.*s\"; see `retag %s --help`", signature->name,
                  STR_BRIEF(name), signature->name);
    return NULL;
}

static Argument *find_argument(const Arguments *arguments, const Option *option) {
    for (size_t i = 0; i < arguments->given.count; i++)
        if (arguments->given.items[i].option == option)
            return &arguments->given.items[i];
    return NULL;
}

bool arguments_add(Arguments *arguments, const Option *option, Str value, Error *error) {
    const Signature *signature = arguments->signature;
    Argument *argument = find_argument(arguments, option);
    if (option == NULL ||
        (argument != NULL && option == signature->operands && !has_flag(option, OPTION_REPEATS)))
        return FAIL_USAGE(error, "\"%.*s\" is not expected here; see `retag %s --help`", STR_BRIEF(value),
                          signature->name);
    if (argument != NULL && option->value != NULL && !has_flag(option, OPTION_REPEATS))
        return FAIL_USAGE(error, "--%s is given twice; keep one", option->name);
    if (option->value != NULL && value.size == 0)
        return FAIL_USAGE(error, "%s%s needs a value: %s", option == signature->operands ? "" : "--",
                          option->name, option->value);
    if (argument == NULL) {
        VECTOR_PUSH(arguments->given, (Argument){.option = option});
        argument = &VECTOR_LAST(arguments->given);
    }
    VECTOR_PUSH(argument->values, arena_str(&arguments->arena, value));
    return true;
}

/* The option that takes the next bare word. */
static const Option *next_operand(const Arguments *arguments) {
    for (const Option *const *option = arguments->signature->options; *option != NULL; option++)
        if (has_flag(*option, OPTION_LEADS) && !arguments_have(arguments, *option))
            return *option;
    return arguments->signature->operands;
}

bool arguments_check_required(const Arguments *arguments, Error *error) {
    const Signature *signature = arguments->signature;
    const Option *operands = next_operand(arguments);
    if (operands != NULL && has_flag(operands, OPTION_REQUIRED) && !arguments_have(arguments, operands))
        return FAIL_USAGE(error, "%s needs %s: %s", signature->name, operands->value, operands->help);
    for (const Option *const *option = signature->options; *option != NULL; option++)
        if (has_flag(*option, OPTION_REQUIRED) && !arguments_have(arguments, *option))
            return FAIL_USAGE(error, "%s needs --%s %s: %s", signature->name, (*option)->name,
                              (*option)->value, (*option)->help);
    return true;
}

static bool is_option(const char *word) {
    return word[0] == '-' && word[1] != '\0' && !ascii_is_digit(word[1]);
}

/* --name, --name=value, -x or -xvalue. `value` has no data if the word holds none. */
static const Option *parse_option(const Signature *signature, Str word, Str *value, Error *error) {
    *value = (Str){0};
    for (const Option *const *option = signature->options; *option != NULL; option++)
        if (word.data[1] == (*option)->letter) {
            *value = word.size > 2 ? str_after(word, 2) : *value;
            return *option;
        }
    const size_t equals = str_find(word, '=');
    if (equals < word.size)
        *value = str_after(word, equals + 1);
    return signature_find(signature, str_slice(word, word.data[1] == '-' ? 2 : 0, equals), error);
}

bool arguments_parse(Arguments *arguments, int count, char *const *words, Error *error) {
    const Option *collecting = arguments->signature->operands;
    bool options_ended = false;
    for (int i = 0; i < count; i++) {
        const Option *option =
            collecting == arguments->signature->operands ? next_operand(arguments) : collecting;
        Str value = str_from(words[i]);
        if (!options_ended && str_is(value, "--")) {
            options_ended = true;
            collecting = arguments->signature->operands;
            continue;
        }
        if (!options_ended && is_option(words[i])) {
            option = parse_option(arguments->signature, value, &value, error);
            if (option == NULL)
                return false;
            if (option->value == NULL && value.data != NULL)
                return FAIL_USAGE(error, "--%s takes no value", option->name);
            if (option->value != NULL && value.data == NULL && i + 1 < count && !is_option(words[i + 1]))
                value = str_from(words[++i]);
            collecting = has_flag(option, OPTION_LIST) ? option : arguments->signature->operands;
        }
        if (!arguments_add(arguments, option, value, error))
            return false;
    }
    return arguments_check_required(arguments, error);
}

void arguments_free(Arguments *arguments) {
    for (size_t i = 0; i < arguments->given.count; i++)
        VECTOR_FREE(arguments->given.items[i].values);
    VECTOR_FREE(arguments->given);
    arena_free(&arguments->arena);
}

bool arguments_have(const Arguments *arguments, const Option *option) {
    return find_argument(arguments, option) != NULL;
}

const StrVector *arguments_list(const Arguments *arguments, const Option *option) {
    static const StrVector NOTHING = {0};
    const Argument *argument = find_argument(arguments, option);
    return argument != NULL ? &argument->values : &NOTHING;
}

const char *arguments_text(const Arguments *arguments, const Option *option) {
    const StrVector *values = arguments_list(arguments, option);
    return values->count > 0 ? values->items[0].data : NULL;
}

const char *arguments_text_by_name(const Arguments *arguments, const char *name) {
    for (size_t i = 0; i < arguments->given.count; i++)
        if (strcmp(arguments->given.items[i].option->name, name) == 0)
            return arguments->given.items[i].values.items[0].data;
    return NULL;
}

bool arguments_integer(const Arguments *arguments, const Option *option, int64_t least, int64_t most,
                       int64_t *value, Error *error) {
    const char *text = arguments_text(arguments, option);
    if (text == NULL || (str_to_integer(str_from(text), value) && *value >= least && *value <= most))
        return true;
    return FAIL_USAGE(error, "--%s cannot be \"%s\"; give a whole number from %" PRId64 " to %" PRId64,
                      option->name, text, least, most);
}

bool arguments_number(const Arguments *arguments, const Option *option, double least, double most,
                      double *value, Error *error) {
    const char *text = arguments_text(arguments, option);
    if (text == NULL || (str_to_number(str_from(text), value) && *value >= least && *value <= most))
        return true;
    return FAIL_USAGE(error, "--%s cannot be \"%s\"; give a number from %g to %g", option->name, text, least,
                      most);
}

static void write_value(const Option *option, Buffer *help) {
    if (option->value != NULL)
        buffer_printf(help, " %s%s", option->value, has_flag(option, OPTION_LIST) ? "..." : "");
}

void signature_write_usage(const Signature *signature, Buffer *help) {
    buffer_printf(help, "retag %s [OPTIONS]", signature->name);
    for (const Option *const *option = signature->options; *option != NULL; option++)
        if (has_flag(*option, OPTION_LEADS))
            write_value(*option, help);
    if (signature->operands != NULL)
        write_value(signature->operands, help);
    for (const Option *const *option = signature->options; *option != NULL; option++)
        if (has_flag(*option, OPTION_REQUIRED) && !has_flag(*option, OPTION_LEADS)) {
            if ((*option)->letter != '\0')
                buffer_printf(help, " -%c", (*option)->letter);
            else
                buffer_printf(help, " --%s", (*option)->name);
            write_value(*option, help);
        }
    buffer_push(help, '\n');
}

void signature_write_option_name(const Signature *signature, const Option *option, Buffer *help) {
    if (option->letter != '\0')
        buffer_printf(help, " -%c,", option->letter);
    if (option != signature->operands)
        buffer_printf(help, " --%s", option->name);
    write_value(option, help);
}

static void write_option(const Signature *signature, const Option *option, Buffer *help) {
    enum { COLUMN = 28 };
    const size_t start = help->count;
    buffer_push(help, ' ');
    signature_write_option_name(signature, option, help);
    buffer_printf(help, "%*s%s\n", MAX(1, COLUMN - (int)(help->count - start)), "", option->help);
}

void signature_write_options(const Signature *signature, Buffer *help) {
    if (signature->operands != NULL)
        write_option(signature, signature->operands, help);
    for (const Option *const *option = signature->options; *option != NULL; option++)
        write_option(signature, *option, help);
}
