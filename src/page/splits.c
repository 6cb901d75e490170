#include "page/splits.h"

#include "base/counter.h"

enum { COLUMNS_WEIGHED = 256, VALUES_COUNTED = 4096, GROUP_LIMIT = 600, GROUPS_RESERVED = 24 };
enum { FEW_NUMBERS = 12 }; /* more are a measurement, and no grouping */

typedef struct {
    Counter values;
    int64_t calls;
    bool has_words;
    int preference; /* above 0 if it was asked for, or has a telling name */
} ColumnCensus;

typedef struct {
    const StrVector *named;
    Dict names;
    VECTOR(ColumnCensus) columns;
    int64_t calls;
} SplitSearch;

static int preference_of(const StrVector *named, Str column) {
    static const char *const TELLING[] = {"queue", "team", "skill", "site", "agent", "advisor", "channel"};
    for (size_t i = 0; i < named->count; i++)
        if (str_equal_caseless(named->items[i], column))
            return (int)(named->count - i);
    for (size_t i = 0; named->count == 0 && i < COUNT_OF(TELLING); i++)
        for (size_t at = 0, size = strlen(TELLING[i]); at + size <= column.size; at++)
            if (str_equal_caseless(str_slice(column, at, at + size), str_from(TELLING[i])))
                return 1;
    return 0;
}

static Str value_of(const Json *field) {
    return str_brief(str_trim(json_text(field)));
}

static void count_field(SplitSearch *search, const Json *field) {
    const Str value = value_of(field);
    int id = dict_find(&search->names, field->key);
    if (id == NONE || search->columns.count == 0) {
        const int preference = preference_of(search->named, field->key);
        if (value.size == 0 ||
            (search->columns.count >= COLUMNS_WEIGHED && (preference == 0 || search->named->count == 0)))
            return;
        id = dict_add(&search->names, field->key);
        VECTOR_PUSH(search->columns,
                    (ColumnCensus){.values.limit = VALUES_COUNTED, .preference = preference});
    }
    ColumnCensus *column = &search->columns.items[id];
    if (value.size == 0 || (column->values.forgot && column->preference == 0))
        return;
    counter_add(&column->values, value, 1);
    column->calls++;
    column->has_words = column->has_words || !str_to_number(value, &(double){0});
}

static bool count_values(SplitSearch *search, NightWalk *walk, Arena *scratch, Error *error) {
    while (night_walk_next(walk, error)) {
        arena_reset(scratch);
        const Json *columns = night_walk_columns(walk, scratch);
        JSON_EACH_MEMBER(field, columns)
            count_field(search, field);
        search->calls++;
    }
    return !walk->failed;
}

/* Not a constant, an id or a measurement. */
static bool makes_groups(const ColumnCensus *column) {
    const int64_t values = dict_count(&column->values.keys);
    if (column->preference > 0)
        return values > 1 && 2 * values <= column->calls;
    return values > 1 && !column->values.forgot && 5 * values <= column->calls &&
           (column->has_words || values <= FEW_NUMBERS);
}

static void add_split(ColumnSplits *splits, Str column, const Counter *values, int later_splits) {
    ColumnSplit *split = &splits->list[splits->count++];
    const size_t room = (size_t)(GROUP_LIMIT - splits->groups - later_splits * GROUPS_RESERVED - 2);
    int *ranked = counts_rank(values->counts.items, values->counts.count);
    *split = (ColumnSplit){arena_str(&splits->arena, column), .first_group = splits->groups};
    dict_add(&split->values, STR(""));
    for (size_t i = 0; i < MIN(values->counts.count, room); i++)
        dict_add(&split->values, dict_key(&values->keys, ranked[i]));
    splits->groups = split_groups(split).end;
    free(ranked);
}

/* The preferred first, and then those with the fewest values. */
static void add_splits(ColumnSplits *splits, const SplitSearch *search) {
    int64_t *merits = NEW_ARRAY(int64_t, search->columns.count);
    int count = 0;
    for (size_t i = 0; i < search->columns.count; i++) {
        const ColumnCensus *column = &search->columns.items[i];
        if (search->named->count > 0 ? column->preference > 0 : makes_groups(column))
            merits[i] =
                (int64_t)(column->preference + 1) * (VALUES_COUNTED + 1) - dict_count(&column->values.keys);
        count += merits[i] > 0 && count < SPLIT_LIMIT;
    }
    int *ranked = counts_rank(merits, search->columns.count);
    for (int i = 0; i < count; i++)
        add_split(splits, dict_key(&search->names, ranked[i]), &search->columns.items[ranked[i]].values,
                  count - 1 - i);
    free(ranked);
    free(merits);
}

static bool check_named(const SplitSearch *search, Error *error) {
    if (search->named->count > SPLIT_LIMIT)
        return FAIL_USAGE(error, "a page can be split by %d columns at most; leave out some --by",
                          SPLIT_LIMIT);
    for (size_t i = 0; i < search->named->count && search->calls > 0; i++) {
        bool found = false;
        for (int id = 0; id < dict_count(&search->names); id++)
            found = found || str_equal_caseless(dict_key(&search->names, id), search->named->items[i]);
        if (!found)
            return FAIL_USAGE(
                error,
                "--by: no call has a column \"%.*s\" that is the same in all its turns; name one that "
                "`retag export --calls` shows",
                STR_BRIEF(search->named->items[i]));
    }
    return true;
}

bool splits_choose(ColumnSplits *splits, const StrVector *named, NightWalk tonight, NightWalk *before,
                   Error *error) {
    SplitSearch search = {named, .calls = 0};
    const bool ok = count_values(&search, &tonight, &splits->scratch, error) && check_named(&search, error) &&
                    (before == NULL || count_values(&search, before, &splits->scratch, error));
    splits->groups = GROUP_OF_ALL + 1;
    add_splits(splits, &search);
    for (size_t i = 0; i < search.columns.count; i++)
        counter_free(&search.columns.items[i].values);
    VECTOR_FREE(search.columns);
    dict_free(&search.names);
    return ok;
}

void splits_free(ColumnSplits *splits) {
    for (int i = 0; i < splits->count; i++)
        dict_free(&splits->list[i].values);
    arena_free(&splits->arena);
    arena_free(&splits->scratch);
}

void splits_place(ColumnSplits *splits, const NightWalk *walk, int *groups) {
    arena_reset(&splits->scratch);
    const Json *columns = splits->count > 0 ? night_walk_columns(walk, &splits->scratch) : NULL;
    groups[0] = GROUP_OF_ALL;
    for (int i = 0; i < splits->count; i++) {
        const ColumnSplit *split = &splits->list[i];
        const int value = dict_find(&split->values, value_of(json_member(columns, split->column.data)));
        groups[1 + i] = split->first_group + (value != NONE ? value : dict_count(&split->values));
    }
}
