#include "read/where.h"

#include "read/fields.h"
#include "text/text.h"

enum { CONDITION_LIMIT = 64 }; /* the bits of Fit.where_found */

typedef struct {
    Str column, value;
    bool negated;
} WhereClause;

static WhereClause parse_condition(Str text) {
    const size_t equals = str_find(text, '=');
    const bool negated = equals > 0 && text.data[equals - 1] == '!';
    const Str value = str_after(text, MIN(equals + 1, text.size));
    return (WhereClause){str_trim(str_slice(text, 0, equals - negated)), str_trim(value), negated};
}

bool where_check(const ReadOptions *options, Error *error) {
    if (where_count(options) > CONDITION_LIMIT)
        return FAIL_USAGE(error, "--where may be given up to %d times", CONDITION_LIMIT);
    for (size_t i = 0; i < where_count(options); i++) {
        const Str text = options->where->items[i];
        const WhereClause condition = parse_condition(text);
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

/* The value may be any name of a speaker's party. */
static bool matches(const ReadOptions *options, WhereClause condition, const Json *field) {
    const int count = options->speakers != NULL && names_match(condition.column, STR("speaker"))
                          ? dict_count(options->speakers)
                          : 0;
    int party = NONE;
    for (int i = 0; i < count; i++)
        party =
            same_value(dict_key(options->speakers, i), condition.value) ? options->parties->items[i] : party;
    for (int i = 0; i < count; i++)
        if (options->parties->items[i] == party && has_value(field, dict_key(options->speakers, i)))
            return true;
    return has_value(field, condition.value);
}

static bool any_holds(const ReadOptions *options, Str column, const Json *field) {
    for (size_t i = 0; i < where_count(options); i++) {
        const WhereClause other = parse_condition(options->where->items[i]);
        if (!other.negated && names_match(other.column, column) && matches(options, other, field))
            return true;
    }
    return false;
}

static void note_passed_over(Reader *reader, const Json *field) {
    enum { VALUES_KEPT = 64 };
    if (json_text(field).size > 0 && dict_count(&reader->fit.passed_over) < VALUES_KEPT)
        dict_add(&reader->fit.passed_over, str_brief(str_trim(field->text)));
}

/* Rows come out with a `speaker` and a `call`, whatever their columns are named. */
static const Json *find_column(const ReadOptions *options, const Json *record, Str column) {
    const Json *field = field_find(record, column);
    return field != NULL                         ? field
           : names_match(column, STR("speaker")) ? role_find(options, record, ROLE_SPEAKER)
           : names_match(column, STR("call"))    ? role_find(options, record, ROLE_CALL)
                                                 : NULL;
}

bool where_selects(Reader *reader, const Json *record) {
    bool selected = true;
    for (size_t i = 0; i < where_count(&reader->options); i++) {
        const WhereClause condition = parse_condition(reader->options.where->items[i]);
        const Json *field = find_column(&reader->options, record, condition.column);
        reader->fit.where_found |= (uint64_t)(field != NULL) << i;
        const bool holds = condition.negated ? !matches(&reader->options, condition, field)
                                             : any_holds(&reader->options, condition.column, field);
        if (!holds && !condition.negated)
            note_passed_over(reader, field);
        selected &= holds;
    }
    return selected;
}

Str where_missing_column(const Reader *reader) {
    for (size_t i = 0; i < where_count(&reader->options); i++)
        if ((reader->fit.where_found >> i & 1) == 0)
            return parse_condition(reader->options.where->items[i]).column;
    return STR("");
}

/* Its letters and digits, in normal form. */
static Str bare_value(Text *text, Str value, Arena *arena) {
    Buffer bare = {0};
    text_set(text, value);
    const Str folded = buffer_str(&text->folded);
    for (size_t position = 0; position < folded.size;) {
        const int32_t code = utf8_next(folded, &position);
        if (unicode_class(code) != CHARACTER_OTHER && code != '_')
            utf8_append(&bare, code);
    }
    return arena_keep(arena, &bare);
}

/* Values that differ in a digit, such as spk_0 and spk_1, are meant to. */
static bool is_near(Str value, Str wanted) {
    enum { TYPO_LETTERS = 5 };
    bool has_digit = false;
    for (size_t i = 0; i < wanted.size; i++)
        has_digit |= ascii_is_digit(wanted.data[i]);
    const bool is_long = wanted.size >= TYPO_LETTERS && !has_digit;
    return str_equal(value, wanted) || (is_long && value.size >= TYPO_LETTERS &&
                                        value.data[0] == wanted.data[0] && str_is_within(value, wanted, 1));
}

static bool may_be_meant(const ReadOptions *options, Str value) {
    Text text = {0};
    Arena arena = {0};
    const Str bare = bare_value(&text, value, &arena);
    bool near = false;
    for (size_t i = 0; i < where_count(options); i++) {
        const WhereClause condition = parse_condition(options->where->items[i]);
        const Str wanted = bare_value(&text, condition.value, &arena);
        near |= !condition.negated &&
                (is_near(bare, wanted) || (str_ends_with(value, ".0") &&
                                           str_equal(str_slice(value, 0, value.size - 2), condition.value)));
    }
    text_free(&text);
    arena_free(&arena);
    return near;
}

void where_review(const Reader *reader, Buffer *notes) {
    enum { VALUES_SHOWN = 8 };
    const Fit *fit = &reader->fit;
    Buffer values = {0};
    int count = 0;
    for (int i = 0; i < dict_count(&fit->passed_over) && count < VALUES_SHOWN; i++)
        if (!fit->selected || may_be_meant(&reader->options, dict_key(&fit->passed_over, i)))
            buffer_printf(&values, "%s\"%.*s\"", count++ > 0 ? ", " : "",
                          STR_ARGS(dict_key(&fit->passed_over, i)));
    const char *shown =
        reader->options.confidential ? "values that --redact does not show" : buffer_terminated(&values);
    if (fit->excluded && !fit->selected)
        buffer_printf(notes, "%s: --where selects no row%s%s\n", reader->path,
                      count > 0 ? "; the rows have " : "", count > 0 ? shown : "");
    else if (count > 0)
        buffer_printf(
            notes, "%s: --where leaves out the rows with %s; give a further --where for each that is meant\n",
            reader->path, shown);
    VECTOR_FREE(values);
}
