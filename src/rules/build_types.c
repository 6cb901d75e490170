/* Adds `type` statements. */
#include "rules/builder.h"
#include "rules/values.h"

bool builder_add_type(RuleSetBuilder *builder, const Statement *statement) {
    SlotType type = {.label = statement->subject, .line = statement->number};
    Str rest = statement->body;
    Str word = rest;
    str_next_word(&rest, &word);
    if (!value_type_find(word, &type.type))
        return FAIL_AT(builder, statement, word,
                       "unknown type \"%.*s\"; the types are number, digits, money, date, time and datetime",
                       STR_BRIEF(word));
    const bool has_day = type.type == VALUE_DATE || type.type == VALUE_DATETIME;
    rest = str_trim(rest);
    if (rest.size > 0 && !has_day)
        return FAIL_AT(builder, statement, rest, "nothing may follow the type %s; remove \"%.*s\"",
                       value_type_name(type.type), STR_BRIEF(rest));
    if (rest.size > 0 && !value_tense_find(rest, &type.tense))
        return FAIL_AT(builder, statement, rest, "only `past`, `future` or `nearest` may follow the type %s",
                       value_type_name(type.type));
    const SlotType *earlier = values_type_of(builder->rules->values, type.label);
    if (earlier != NULL && str_equal(earlier->label, type.label))
        return FAIL_AT(builder, statement, type.label, "line %d already gives \"%.*s\" a type; keep one",
                       earlier->line, STR_BRIEF(type.label));
    values_add_type(builder->rules->values, type);
    return true;
}
