#include "batch/legend.h"

const NameTableSpec NAME_TABLES[NAME_TABLE_COUNT] = {
    [NAMES_STATUSES] = {"labels/status", "status", false, 1},
    [NAMES_INTENTS] = {"labels/intents", "intent", true, 1},
    [NAMES_SLOTS] = {"labels/slots", "slot", true, 1},
    [NAMES_RULES] = {"rules/name", "rule", false, 1},
    [NAMES_FILES] = {"inputs/path", "file", true, 1},
    [NAMES_REASONS] = {"labels/reasons", "reason", true, 2},
    [NAMES_FLAGS] = {"labels/flags", "flag", true, 2},
};

static const Str STATUS_NAMES[ROW_STATUS_COUNT] = {{"labelled", 8}, {"empty", 5}, {"rejected", 8}};

const char *row_status_name(RowStatus status) {
    return STATUS_NAMES[status].data;
}

const StrVector *legend_names(const Legend *legend, NameTable table) {
    static const StrVector STATUSES = {(Str *)STATUS_NAMES, ROW_STATUS_COUNT, 0};
    return table == NAMES_STATUSES ? &STATUSES : &legend->tables[table].keys;
}

void legend_free(Legend *legend) {
    for (NameTable table = 0; table < NAME_TABLE_COUNT; table++)
        dict_free(&legend->tables[table]);
}
