#include "write/filter.h"

#include "base/span.h"

#include <stdio.h>

/* A name also stands for a joined intent that has it, and for a slot label that ends in it after a dot. */
static bool names_label(Str name, Str label, NameTable table) {
    if (table == NAMES_SLOTS)
        return label_stands_for(name, label);
    bool named = str_equal(label, name);
    for (Str part; !named && str_next_piece(&label, '#', &part);)
        named = str_equal(part, name);
    return named;
}

static bool mark_wanted(IntVector *wanted, Str name, const Dict *labels, NameTable table, Error *error) {
    bool found = false;
    for (int id = 0; id < dict_count(labels); id++)
        if (names_label(name, dict_key(labels, id), table))
            wanted->items[id] = found = true;
    const int near = found || dict_count(labels) == 0 ? NONE : dict_nearest(labels, name, 2);
    if (near != NONE)
        return FAIL_USAGE(error, "the result has no %s \"%s\"; did you mean `%s`?", NAME_TABLES[table].noun,
                          name.data, dict_key(labels, near).data);
    return found || FAIL_USAGE(error, "the result has no %s \"%s\"; `retag info` shows what it has",
                               NAME_TABLES[table].noun, name.data);
}

static bool bind_column(ExportFilter *filter, const Legend *legend, Column column, Error *error) {
    const StrVector *known = legend_names(legend, COLUMNS[column].names);
    Dict labels = {0};
    for (size_t i = 0; i < known->count; i++)
        dict_append(&labels, known->items[i]);
    VECTOR_ZERO(filter->wanted[column], known->count);
    bool ok = true;
    for (size_t i = 0; ok && i < filter->names[column]->count; i++)
        ok = mark_wanted(&filter->wanted[column], filter->names[column]->items[i], &labels,
                         COLUMNS[column].names, error);
    dict_free(&labels);
    return ok;
}

bool filter_bind(ExportFilter *filter, const Legend *legend, Error *error) {
    for (Column column = 0; column < COLUMN_COUNT; column++)
        if (filter->names[column] != NULL && filter->names[column]->count > 0 &&
            !bind_column(filter, legend, column, error))
            return false;
    return true;
}

static bool has_wanted(const IntVector *wanted, const Batch *batch, Column column, int row) {
    int32_t one = NONE;
    const NumberList numbers = batch_numbers(batch, column, row, &one);
    for (int i = 0; i < numbers.count; i++)
        if (wanted->items[numbers.items[i]])
            return true;
    return false;
}

/* The confidence is compared as it is printed, so that a bound copied from an export takes in its row. */
static bool has_confidence(const ExportFilter *filter, const Batch *batch, int row) {
    char printed[32];
    if (filter->least_confidence < 0 && filter->most_confidence > 1)
        return true;
    snprintf(printed, sizeof printed, "%.6g", batch_real(batch, filter->confidence, row));
    const double confidence = strtod(printed, NULL);
    return batch_integer(batch, COLUMN_STATUS, row) == ROW_LABELLED &&
           confidence >= filter->least_confidence && confidence <= filter->most_confidence;
}

bool filter_passes(const ExportFilter *filter, const Batch *batch, int row) {
    for (Column column = 0; column < COLUMN_COUNT; column++)
        if (filter->wanted[column].count > 0 && !has_wanted(&filter->wanted[column], batch, column, row))
            return false;
    return has_confidence(filter, batch, row);
}

void filter_free(ExportFilter *filter) {
    for (Column column = 0; column < COLUMN_COUNT; column++)
        VECTOR_FREE(filter->wanted[column]);
}
