#include "values/type.h"

static const char *const TYPES[VALUE_TYPE_COUNT] = {"",     "number", "digits",  "money",
                                                    "date", "time",   "datetime"};
static const char *const TENSES[] = {"past", "nearest", "future"};

const char *value_type_name(ValueType type) {
    return TYPES[type];
}

bool value_type_find(Str name, ValueType *type) {
    for (int i = VALUE_NUMBER; i < VALUE_TYPE_COUNT; i++)
        if (str_is(name, TYPES[i])) {
            *type = (ValueType)i;
            return true;
        }
    return false;
}

const char *value_type_nearest(Str name) {
    for (int i = VALUE_NUMBER; i < VALUE_TYPE_COUNT; i++)
        if (!str_is(name, TYPES[i]) && str_is_within(name, str_from(TYPES[i]), 1))
            return TYPES[i];
    return NULL;
}

bool value_tense_find(Str name, ValueTense *tense) {
    for (int i = TENSE_PAST; i <= TENSE_FUTURE; i++)
        if (str_is(name, TENSES[i - TENSE_PAST])) {
            *tense = (ValueTense)i;
            return true;
        }
    return false;
}
