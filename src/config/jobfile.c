#include "config/jobfile.h"

#include <time.h>

#include "base/file.h"
#include "config/ini.h"
#include "config/settings.h"

typedef struct {
    const char *path;
    const StrVector *variables;
    char date[16], time[16];
    Buffer value;
    bool from_outside; /* `value` starts with what the user's command line or environment gave */
} JobLoader;

/* No data if the variable is not set. */
static Str look_up(JobLoader *loader, Str name) {
    Str value = {0};
    for (size_t i = 0; i < loader->variables->count; i++) {
        const Str assignment = loader->variables->items[i];
        if (str_equal(str_slice(assignment, 0, str_find(assignment, '=')), name))
            value = str_after(assignment, name.size + 1);
    }
    char *terminated = str_copy(name);
    value = value.data != NULL ? value : str_from(getenv(terminated));
    free(terminated);
    if (value.data != NULL) {
        loader->from_outside |= loader->value.count == 0 && value.size > 0;
        return value;
    }
    return str_is(name, "date")   ? str_from(loader->date)
           : str_is(name, "time") ? str_from(loader->time)
                                  : value;
}

/* ${NAME} and ${NAME:-fallback}. What is put in stays text: it is neither split nor expanded. */
static bool expand(JobLoader *loader, Str text, Error *error) {
    loader->value.count = 0;
    loader->from_outside = false;
    for (size_t start; (start = str_search(text, "${")) < text.size;) {
        buffer_append(&loader->value, str_slice(text, 0, start));
        text = str_after(text, start + 2);
        const Str inside = str_slice(text, 0, str_find(text, '}'));
        const Str name = str_slice(inside, 0, str_search(inside, ":-"));
        if (inside.size == text.size)
            return FAIL_USAGE(error, "a ${ is never closed; add }");
        Str value = look_up(loader, name);
        if (value.size == 0 && name.size < inside.size)
            value = str_after(inside, name.size + 2);
        if (value.data == NULL)
            return FAIL_USAGE(error, "${%.*s} is not set; add %.*s=VALUE to the command", STR_BRIEF(name),
                              STR_BRIEF(name));
        buffer_append(&loader->value, value);
        text = str_after(text, inside.size + 1);
    }
    buffer_append(&loader->value, text);
    return true;
}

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
static bool add_value(JobLoader *loader, Arguments *arguments, const Option *option, Str text, Error *error) {
    const Str prefix = path_setting_prefix(option, unquoted(text));
    if (!expand(loader, unquoted(str_after(unquoted(text), prefix.size)), error))
        return false;
    const Str value = buffer_str(&loader->value);
    bool on = value.size > 0;
    if (on && option->value == NULL && !ini_to_switch(value, &on))
        return FAIL_USAGE(error, "%s cannot be \"%.*s\"; use yes or no", option->name, STR_BRIEF(value));
    const bool relative = prefix.size > 0 || (option->flags & OPTION_PATH) != 0 ||
                          ((option->flags & OPTION_NAME_OR_PATH) != 0 && str_ends_with(value, ".ini"));
    char *resolved = relative && !loader->from_outside ? path_beside(loader->path, value) : str_copy(value);
    char *whole = str_format("%.*s%s", STR_ARGS(prefix), resolved);
    const bool ok = !on || arguments_add(arguments, option, str_from(whole), error);
    free(whole);
    free(resolved);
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

static bool add_entry(JobLoader *loader, Arguments *arguments, const IniEntry *entry, Error *error) {
    const Signature *signature = arguments->signature;
    const Option *option = signature_find(signature, entry->key, error);
    if (option == NULL && is_operand_key(signature, entry->key))
        option = signature->operands;
    if (option == NULL || (option->flags & OPTION_REPEATS) == 0)
        return option != NULL && add_value(loader, arguments, option, entry->value, error);
    for (Str rest = entry->value; rest.size > 0; rest = str_trim(str_after(rest, word_end(rest))))
        if (!add_value(loader, arguments, option, str_slice(rest, 0, word_end(rest)), error))
            return false;
    return true;
}

static bool read_steps(JobLoader *loader, JobSteps *steps, const Ini *ini, StepFinder *find, Error *error) {
    for (size_t i = 0; i < ini->entries.count; i++) {
        const IniEntry *entry = &ini->entries.items[i];
        const Signature *signature = entry->is_section ? find(entry->key, error) : NULL;
        bool ok = signature != NULL;
        if (ok)
            VECTOR_PUSH(*steps, (JobStep){{.signature = signature}, entry->line});
        else if (!entry->is_section)
            ok = steps->count > 0
                     ? add_entry(loader, &VECTOR_LAST(*steps).arguments, entry, error)
                     : FAIL_USAGE(error,
                                  "this key belongs to no step; put a line such as [annotate] above it");
        if (!ok)
            return FAIL_WITHIN(error, "%s:%d: ", loader->path, entry->line);
    }
    for (size_t i = 0; i < steps->count; i++)
        if (!arguments_check_required(&steps->items[i].arguments, error))
            return FAIL_WITHIN(error, "%s:%d: ", loader->path, steps->items[i].line);
    return steps->count > 0 ||
           FAIL_USAGE(error, "%s has no steps; start one with a line such as [annotate]", loader->path);
}

bool jobfile_load(JobSteps *steps, const char *path, const StrVector *variables, int64_t now,
                  StepFinder *find, Error *error) {
    for (size_t i = 0; i < variables->count; i++)
        if (str_find(variables->items[i], '=') == variables->items[i].size)
            return FAIL_USAGE(error, "\"%.*s\" is not a variable; write NAME=VALUE",
                              STR_BRIEF(variables->items[i]));
    JobLoader loader = {.path = path, .variables = variables};
    struct tm local;
    localtime_r(&(time_t){(time_t)now}, &local);
    strftime(loader.date, sizeof loader.date, "%F", &local);
    strftime(loader.time, sizeof loader.time, "%H%M%S", &local);

    Buffer text = {0};
    Ini ini = {0};
    const bool ok = file_read(path, INI_FILE_LIMIT, &text, error) &&
                    ini_parse(&ini, buffer_str(&text), path, error) &&
                    read_steps(&loader, steps, &ini, find, error);
    ini_free(&ini);
    VECTOR_FREE(text);
    VECTOR_FREE(loader.value);
    return ok;
}

void jobfile_free(JobSteps *steps) {
    for (size_t i = 0; i < steps->count; i++)
        arguments_free(&steps->items[i].arguments);
    VECTOR_FREE(*steps);
}
