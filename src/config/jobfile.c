#include "config/jobfile.h"

#include <time.h>

#include "base/file.h"
#include "config/settings.h"

#define CONDITION_KEY "when"

static Str unquoted(Str text) {
    return text.size > 1 && text.data[0] == '"' && text.data[text.size - 1] == '"'
               ? str_slice(text, 1, text.size - 1)
               : text;
}

/* The KEY= of a setting whose value is a path, or nothing. */
static Str path_setting_prefix(const Option *option, Str text) {
    const size_t equals = str_find(text, '=');
    const bool found = strcmp(option->name, "set") == 0 && equals < text.size &&
                       settings_is_path(str_slice(text, 0, equals));
    return str_slice(text, 0, found ? equals + 1 : 0);
}

/* A value that comes to nothing, as ${NAME:-} may, leaves the option unset. A path from the command
 * line or the environment is relative to the working folder, as its giver meant it. */
static bool add_expansion(const JobFile *file, Arguments *arguments, const Option *option, Str prefix,
                          Expansion value, Error *error) {
    bool on = value.text.size > 0;
    if (on && option->value == NULL && !ini_to_switch(value.text, &on))
        return FAIL_USAGE(error, "%s cannot be \"%.*s\"; use yes or no", option->name, STR_BRIEF(value.text));
    const bool relative = prefix.size > 0 || (option->flags & OPTION_PATH) != 0 ||
                          ((option->flags & OPTION_NAME_OR_PATH) != 0 && str_ends_with(value.text, ".ini"));
    char *resolved =
        relative && !value.from_outside ? path_beside(file->path, value.text) : str_copy(value.text);
    char *whole = str_format("%.*s%s", STR_ARGS(prefix), resolved);
    const bool ok = !on || arguments_add(arguments, option, str_from(whole), error);
    free(whole);
    free(resolved);
    return ok;
}

static bool add_value(JobFile *file, Arguments *arguments, const Option *option, Str text, Error *error) {
    const Str prefix = path_setting_prefix(option, unquoted(text));
    Expansions values = {0};
    bool ok =
        variables_expand(&file->variables, unquoted(str_after(unquoted(text), prefix.size)), &values, error);
    for (size_t i = 0; ok && i < values.count; i++)
        ok = add_expansion(file, arguments, option, prefix, values.items[i], error);
    VECTOR_FREE(values);
    return ok;
}

/* Words are separated by spaces, outside "..." and ${...}. */
static size_t word_end(Str text) {
    size_t end = 0;
    while (end < text.size && !ascii_is_space(text.data[end])) {
        const Str rest = str_after(text, end + 1);
        const bool opens = text.data[end] == '"' || (text.data[end] == '$' && str_starts_with(rest, "{"));
        end += 1 + (opens ? MIN(str_find(rest, text.data[end] == '"' ? '"' : '}') + 1, rest.size) : 0);
    }
    return end;
}

static bool is_operand_key(const Signature *signature, Str key) {
    static const char *const ALIASES[] = {"input", "inputs", "data", "file"};
    bool found = signature->operands != NULL && ini_key_is(key, signature->operands->name);
    for (size_t i = 0; signature->operands != NULL && i < COUNT_OF(ALIASES); i++)
        found |= ini_key_is(key, ALIASES[i]);
    return found;
}

/* Of a step that is left out, only the key is checked. */
static bool add_entry(JobFile *file, Arguments *arguments, const IniEntry *entry, bool wanted, Error *error) {
    const Signature *signature = arguments->signature;
    const Option *option = signature_find(signature, entry->key, error);
    if (option == NULL && is_operand_key(signature, entry->key))
        option = signature->operands;
    if (option == NULL || !wanted)
        return option != NULL;
    if ((option->flags & OPTION_REPEATS) == 0)
        return add_value(file, arguments, option, entry->value, error);
    for (Str rest = entry->value; rest.size > 0; rest = str_trim(str_after(rest, word_end(rest))))
        if (!add_value(file, arguments, option, str_slice(rest, 0, word_end(rest)), error))
            return false;
    return true;
}

static bool test_condition(JobFile *file, Str text, bool *holds, Error *error) {
    Expansions values = {0};
    const bool ok = variables_expand(&file->variables, unquoted(text), &values, error);
    bool on = values.count > 0 && VECTOR_LAST(values).text.size > 0;
    if (on)
        ini_to_switch(VECTOR_LAST(values).text, &on);
    *holds &= on;
    VECTOR_FREE(values);
    return ok;
}

/* Takes the next section, whose signature `arguments` has. */
static bool read_section(JobFile *file, Arguments *arguments, bool *wanted, Error *error) {
    const IniEntry *first = &file->ini.entries.items[++file->next];
    while (file->next < file->ini.entries.count && !file->ini.entries.items[file->next].is_section)
        file->next++;
    const IniEntry *end = &file->ini.entries.items[file->next];
    *wanted = true;
    for (const IniEntry *entry = first; entry < end; entry++)
        if (ini_key_is(entry->key, CONDITION_KEY) && !test_condition(file, entry->value, wanted, error))
            return FAIL_WITHIN(error, "%s:%d: ", file->path, entry->line);
    for (const IniEntry *entry = first; entry < end; entry++)
        if (!ini_key_is(entry->key, CONDITION_KEY) && !add_entry(file, arguments, entry, *wanted, error))
            return FAIL_WITHIN(error, "%s:%d: ", file->path, entry->line);
    return true;
}

bool jobfile_read_header(JobFile *file, Arguments *header, Error *error) {
    const IniEntry *first = file->ini.entries.items;
    bool wanted = true;
    return file->ini.entries.count == 0 || !first->is_section ||
           !str_equal_caseless(first->key, str_from(header->signature->name)) ||
           read_section(file, header, &wanted, error);
}

static bool read_step(JobFile *file, JobSteps *steps, StepFinder *find, Error *error) {
    const IniEntry *entry = &file->ini.entries.items[file->next];
    if (!entry->is_section)
        return FAIL_USAGE(error, "%s:%d: this key belongs to no step; put a line such as [annotate] above it",
                          file->path, entry->line);
    JobStep step = {{.signature = find(entry->key, error)}, entry->line};
    if (step.arguments.signature == NULL)
        return FAIL_WITHIN(error, "%s:%d: ", file->path, entry->line);
    bool wanted = true;
    const bool ok = read_section(file, &step.arguments, &wanted, error) &&
                    (!wanted || arguments_check_required(&step.arguments, error) ||
                     FAIL_WITHIN(error, "%s:%d: ", file->path, entry->line));
    if (ok && wanted)
        VECTOR_PUSH(*steps, step);
    else
        arguments_free(&step.arguments);
    return ok;
}

/* The jobs of a study share one set of variables, of which each uses some, and they publish no rows. */
static bool only_sweeps(const JobFile *file) {
    for (size_t i = file->next; i < file->ini.entries.count; i++)
        if (file->ini.entries.items[i].is_section && !str_is(file->ini.entries.items[i].key, "sweep"))
            return false;
    return true;
}

bool jobfile_read_steps(JobFile *file, JobSteps *steps, StepFinder *find, Error *error) {
    if (file->next == file->ini.entries.count)
        return FAIL_USAGE(error, "%s has no steps; start one with a line such as [annotate]", file->path);
    if (!variables_check(&file->variables, file->path, only_sweeps(file), error))
        return false;
    while (file->next < file->ini.entries.count)
        if (!read_step(file, steps, find, error))
            return false;
    variables_warn_of_unused(&file->variables, file->path);
    return true;
}

bool jobfile_open(JobFile *file, const StrVector *given, int64_t now, Error *error) {
    struct tm local;
    char written[16];
    localtime_r(&(time_t){(time_t)now}, &local);
    variables_define(&file->variables, "date",
                     (Str){written, strftime(written, sizeof written, "%F", &local)});
    variables_define(&file->variables, "time",
                     (Str){written, strftime(written, sizeof written, "%H%M%S", &local)});
    VECTOR_APPEND(file->variables.given, given->items, given->count);

    Buffer text = {0};
    const bool ok = file_read(file->path, INI_FILE_LIMIT, &text, error) &&
                    ini_parse(&file->ini, buffer_str(&text), file->path, error);
    for (size_t i = 0; i < file->ini.entries.count; i++)
        variables_note(&file->variables, file->ini.entries.items[i].value);
    VECTOR_FREE(text);
    return ok;
}

void jobfile_close(JobFile *file) {
    ini_free(&file->ini);
    variables_free(&file->variables);
}

void jobfile_free(JobSteps *steps) {
    for (size_t i = 0; i < steps->count; i++)
        arguments_free(&steps->items[i].arguments);
    VECTOR_FREE(*steps);
}
