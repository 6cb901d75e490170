#include "config/variables.h"

#include "base/log.h"

#define EVERY "..."

static Str name_of(Str assignment) {
    return str_slice(assignment, 0, str_find(assignment, '='));
}

/* Any job may be given these. As the start of a path, they are relative to the job file. */
static bool is_clock(Str name) {
    return str_is(name, "date") || str_is(name, "time");
}

void variables_define(Variables *variables, const char *name, Str value) {
    VECTOR_PUSH(variables->built_in, arena_printf(&variables->arena, "%s=%.*s", name, STR_ARGS(value)));
}

typedef struct {
    Str before, name, fallback; /* the fallback has no data if there is none */
    bool every, closed;
} Placeholder;

/* Takes the text up to the end of the next ${...} off `rest`; false if there is none. */
static bool next_placeholder(Str *rest, Placeholder *placeholder) {
    const size_t start = str_search(*rest, "${");
    if (start == rest->size)
        return false;
    const Str text = str_after(*rest, start + 2);
    const Str inside = str_slice(text, 0, str_find(text, '}'));
    const Str name = str_slice(inside, 0, str_search(inside, ":-"));
    *placeholder = (Placeholder){str_slice(*rest, 0, start), name, .closed = inside.size < text.size};
    if (name.size < inside.size)
        placeholder->fallback = str_after(inside, name.size + 2);
    else if ((placeholder->every = str_ends_with(name, EVERY)))
        placeholder->name.size -= strlen(EVERY);
    *rest = str_after(text, inside.size + placeholder->closed);
    return true;
}

void variables_note(Variables *variables, Str text) {
    for (Placeholder placeholder; next_placeholder(&text, &placeholder);)
        dict_add(&variables->named, placeholder.name);
}

void variables_ignore(Variables *variables, Str name) {
    dict_add(&variables->named, name);
    dict_add(&variables->used, name);
}

static void find_values(const StrVector *assignments, Str name, bool from_outside, Expansions *values) {
    for (size_t i = 0; i < assignments->count; i++)
        if (assignments->items[i].size > name.size && str_equal(name_of(assignments->items[i]), name))
            VECTOR_PUSH(*values, (Expansion){str_after(assignments->items[i], name.size + 1), from_outside});
}

static void look_up(Variables *variables, Str name, Expansions *values) {
    const size_t before = values->count;
    const char *exported = getenv(arena_str(&variables->arena, name).data);
    dict_add(&variables->used, name);
    find_values(&variables->given, name, true, values);
    if (values->count == before && exported != NULL)
        VECTOR_PUSH(*values, (Expansion){str_from(exported), true});
    if (values->count == before)
        find_values(&variables->built_in, name, !is_clock(name), values);
}

/* Of several values, the last counts. */
static bool put_in(Variables *variables, const Placeholder *placeholder, Buffer *text, bool *from_outside,
                   Error *error) {
    if (!placeholder->closed)
        return FAIL_USAGE(error, "a ${ is never closed; add }");
    if (placeholder->every)
        return FAIL_USAGE(error, "${%.*s" EVERY "} must be a word of its own", STR_BRIEF(placeholder->name));
    Expansions values = {0};
    look_up(variables, placeholder->name, &values);
    Expansion value = values.count > 0 ? VECTOR_LAST(values) : (Expansion){0};
    VECTOR_FREE(values);
    if (value.text.size == 0 && placeholder->fallback.data != NULL)
        value = (Expansion){placeholder->fallback, false};
    if (value.text.data == NULL)
        return FAIL_USAGE(error, "${%.*s} is not set; add %.*s=VALUE to the command",
                          STR_BRIEF(placeholder->name), STR_BRIEF(placeholder->name));
    buffer_append(text, placeholder->before);
    *from_outside |= text->count == 0 && value.text.size > 0 && value.from_outside;
    buffer_append(text, value.text);
    return true;
}

bool variables_expand(Variables *variables, Str text, Expansions *values, Error *error) {
    Buffer whole = {0};
    bool from_outside = false;
    bool ok = true;
    const char *start = text.data;
    for (Placeholder placeholder; ok && next_placeholder(&text, &placeholder);) {
        if (placeholder.every && placeholder.closed && placeholder.name.data == start + 2 && text.size == 0) {
            look_up(variables, placeholder.name, values);
            return true;
        }
        ok = put_in(variables, &placeholder, &whole, &from_outside, error);
    }
    buffer_append(&whole, text);
    VECTOR_PUSH(*values, (Expansion){arena_str(&variables->arena, buffer_str(&whole)), from_outside});
    VECTOR_FREE(whole);
    return ok;
}

static bool refuse(const Variables *variables, Str name, const char *path, Error *error) {
    int nearest = dict_nearest(&variables->named, name, 2);
    Buffer known = {0};
    for (int id = 0; id < dict_count(&variables->named); id++) {
        nearest = str_equal_caseless(name, dict_key(&variables->named, id)) ? id : nearest;
        buffer_printf(&known, "%s%s", id > 0 ? ", " : "", dict_key(&variables->named, id).data);
    }
    if (nearest != NONE)
        error_set(error, STATUS_USAGE, "%s has no variable \"%.*s\"; did you mean %s?", path, STR_BRIEF(name),
                  dict_key(&variables->named, nearest).data);
    else
        error_set(error, STATUS_USAGE,
                  "%s has no variable \"%.*s\"; it has %s. Leave it out, or list it under `ignore` in [job]",
                  path, STR_BRIEF(name), known.count > 0 ? buffer_terminated(&known) : "none");
    VECTOR_FREE(known);
    return false;
}

bool variables_check(const Variables *variables, const char *path, bool lenient, Error *error) {
    for (size_t i = 0; i < variables->given.count; i++) {
        const Str name = name_of(variables->given.items[i]);
        if (name.size == variables->given.items[i].size)
            return FAIL_USAGE(error, "\"%.*s\" is not a variable; write NAME=VALUE", STR_BRIEF(name));
        if (is_clock(name) || dict_find(&variables->named, name) != NONE)
            continue;
        if (!lenient)
            return refuse(variables, name, path, error);
        log_warning("%s has no variable \"%.*s\", so that has no effect", path, STR_BRIEF(name));
    }
    return true;
}

void variables_warn_of_unused(const Variables *variables, const char *path) {
    for (size_t i = 0; i < variables->given.count; i++) {
        const Str name = name_of(variables->given.items[i]);
        if (!is_clock(name) && dict_find(&variables->named, name) != NONE &&
            dict_find(&variables->used, name) == NONE)
            log_warning("%.*s has no effect, since the steps of %s that use it are left out", STR_BRIEF(name),
                        path);
    }
}

void variables_free(Variables *variables) {
    VECTOR_FREE(variables->given);
    VECTOR_FREE(variables->built_in);
    dict_free(&variables->named);
    dict_free(&variables->used);
    arena_free(&variables->arena);
}
