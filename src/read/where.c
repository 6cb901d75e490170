#include "read/where.h"

#include "read/fields.h"
#include "text/unicode.h"

enum { CONDITION_LIMIT = 64 }; /* the bits of Fit.where_found */

typedef struct {
    Str column, value;
    bool negated;
} Condition;

static Condition parse_condition(Str text) {
    const size_t equals = str_find(text, '=');
    const bool negated = equals > 0 && text.data[equals - 1] == '!';
    const Str value = str_after(text, MIN(equals + 1, text.size));
    return (Condition){str_trim(str_slice(text, 0, equals - negated)), str_trim(value), negated};
}

bool where_check(const ReadOptions *options, Error *error) {
    if (where_count(options) > CONDITION_LIMIT)
        return FAIL_USAGE(error, "--where may be given up to %d times", CONDITION_LIMIT);
    for (size_t i = 0; i < where_count(options); i++) {
        const Str text = options->where->items[i];
        const Condition condition = parse_condition(text);
        if (str_find(text, '=') == text.size || condition.column.size == 0 ||
            str_search(text, "==") == str_find(text, '='))
            return FAIL_USAGE(error, "--where cannot be \"%.*s\"; write COLUMN=VALUE or COLUMN!=VALUE",
                              STR_BRIEF(text));
    }
    return true;
}

static bool same_value(Str a, Str b) {
    size_t in_a = 0;
    size_t in_b = 0;
    while (in_a < a.size && in_b < b.size)
        if (unicode_fold(utf8_next(a, &in_a)) != unicode_fold(utf8_next(b, &in_b)))
            return false;
    return in_a == a.size && in_b == b.size;
}

/* A list has a value if any of its items does. A missing field is an empty one. */
static bool has_value(const Json *field, Str value) {
    JSON_EACH(item, field)
        if (same_value(str_trim(item->text), value))
            return true;
    return (field == NULL || field->child == NULL) && same_value(str_trim(json_text(field)), value);
}

static bool any_holds(const ReadOptions *options, Str column, const Json *field) {
    for (size_t i = 0; i < where_count(options); i++) {
        const Condition other = parse_condition(options->where->items[i]);
        if (!other.negated && names_match(other.column, column) && has_value(field, other.value))
            return true;
    }
    return false;
}

bool where_selects(Reader *reader, const Json *record) {
    bool selected = true;
    for (size_t i = 0; i < where_count(&reader->options); i++) {
        const Condition condition = parse_condition(reader->options.where->items[i]);
        const Json *field = field_find(record, condition.column);
        reader->fit.where_found |= (uint64_t)(field != NULL) << i;
        selected &= condition.negated ? !has_value(field, condition.value)
                                      : any_holds(&reader->options, condition.column, field);
    }
    return selected;
}

Str where_missing_column(const Reader *reader) {
    for (size_t i = 0; i < where_count(&reader->options); i++)
        if ((reader->fit.where_found >> i & 1) == 0)
            return parse_condition(reader->options.where->items[i]).column;
    return STR("");
}
