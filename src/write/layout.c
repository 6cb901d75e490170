#include "write/layout.h"

/* Arrow takes 64 levels, and a list costs Parquet three. */
enum { NESTING_LIMIT = 16 };

static bool is_carried(Column column) {
    return column == COLUMN_CARRIED || column == COLUMN_CALL_CARRIED;
}

static bool is_slots(Column column) {
    return column == COLUMN_SLOT_LABEL || column == COLUMN_CALL_SLOTS;
}

static const Json *parse_column(const Batch *batch, Column column, int row, Arena *arena) {
    const Str text = batch_text(batch, column, row);
    const Json *value = text.size > 0 ? json_parse(text, arena, &(JsonFault){0}) : NULL;
    return value != NULL && value->kind == JSON_OBJECT ? value : json_make(arena, JSON_OBJECT).root;
}

/* Such a column was mostly read from a carried one, which a flat table need not repeat. */
static bool may_repeat_carried(Column column) {
    return COLUMNS[column].of_turns && COLUMNS[column].shape == SHAPE_TEXT;
}

static void survey_carried(TableLayout *layout, const Json *carried, const Batch *batch, int row) {
    outline_add(&layout->carried, carried, layout->flat ? 1 : NESTING_LIMIT);
    for (int i = 0; i < layout->shown.count; i++) {
        const Column column = layout->shown.columns[i];
        const Json *twin = may_repeat_carried(column) ? json_member(carried, COLUMNS[column].key) : NULL;
        layout->contradicted[column] |=
            twin != NULL && (twin->child != NULL || !str_equal(twin->text, batch_text(batch, column, row)));
    }
}

static int count_slot_labels(const TableLayout *layout) {
    return (int)legend_count(layout->legend, NAMES_SLOTS);
}

static void survey_currencies(TableLayout *layout, const Batch *batch, int row) {
    const NumberList labels = batch_list(batch, COLUMN_SLOT_LABEL, row);
    Str currencies = batch_text(batch, COLUMN_SLOT_CURRENCIES, row);
    if (layout->has_currency == NULL)
        layout->has_currency = ARENA_ZEROED(&layout->arena, bool, count_slot_labels(layout));
    for (int i = 0; i < labels.count; i++)
        layout->has_currency[labels.items[i]] |= slot_values_next(&currencies).size > 0;
}

void layout_survey(TableLayout *layout, const Batch *batch, int row, Arena *arena) {
    for (int i = 0; i < layout->shown.count; i++)
        if (is_carried(layout->shown.columns[i]))
            survey_carried(layout, parse_column(batch, layout->shown.columns[i], row, arena), batch, row);
        else if (layout->shown.columns[i] == COLUMN_SLOT_LABEL)
            survey_currencies(layout, batch, row);
}

#define LEAF(name, kind) \
    { name, kind, 0, NULL }

static const TableField TEXT_ITEM = LEAF("item", FIELD_TEXT), INTEGER_ITEM = LEAF("item", FIELD_INTEGER);
static const TableField SLOT_MEMBERS[] = {LEAF("label", FIELD_TEXT),  LEAF("start", FIELD_INTEGER),
                                          LEAF("end", FIELD_INTEGER), LEAF("text", FIELD_TEXT),
                                          LEAF("value", FIELD_TEXT),  LEAF("currency", FIELD_TEXT)};
static const TableField FLAG_MEMBERS[] = {LEAF("name", FIELD_TEXT), {"turns", FIELD_LIST, 1, &INTEGER_ITEM}};
static const TableField SLOT_ITEM = {"item", FIELD_STRUCT, COUNT_OF(SLOT_MEMBERS), SLOT_MEMBERS};
static const TableField FLAG_ITEM = {"item", FIELD_STRUCT, COUNT_OF(FLAG_MEMBERS), FLAG_MEMBERS};

static FieldKind kind_of_item(Column column) {
    const ColumnSpec *spec = &COLUMNS[column];
    if (spec->shape == SHAPE_TEXT || spec->shape == SHAPE_JSON || spec->names != NAMES_NONE)
        return FIELD_TEXT;
    return column == COLUMN_CALL_START  ? FIELD_MOMENT
           : spec->type >= TYPE_FLOAT32 ? FIELD_REAL
           : spec->type == TYPE_UINT8   ? FIELD_BOOLEAN
                                        : FIELD_INTEGER;
}

static TableField field_of_call_slots(TableLayout *layout, const char *name) {
    const int count = count_slot_labels(layout);
    TableField *members = ARENA_ARRAY(&layout->arena, TableField, count);
    for (int label = 0; label < count; label++)
        members[label] =
            (TableField){legend_name(layout->legend, NAMES_SLOTS, label).data, FIELD_LIST, 1, &TEXT_ITEM};
    return (TableField){name, count > 0 ? FIELD_STRUCT : FIELD_TEXT, count, members};
}

static TableField field_of_column(TableLayout *layout, Column column) {
    const char *name = COLUMNS[column].key;
    if (is_carried(column))
        return outline_field(&layout->carried, name, &layout->arena);
    if (column == COLUMN_CALL_SLOTS)
        return field_of_call_slots(layout, name);
    if (COLUMNS[column].shape != SHAPE_LIST)
        return (TableField)LEAF(name, kind_of_item(column));
    if (layout->flat)
        return (TableField)LEAF(name, FIELD_TEXT);
    return (TableField){name, FIELD_LIST, 1,
                        column == COLUMN_SLOT_LABEL          ? &SLOT_ITEM
                        : column == COLUMN_FLAGS             ? &FLAG_ITEM
                        : kind_of_item(column) == FIELD_TEXT ? &TEXT_ITEM
                                                             : &INTEGER_ITEM};
}

typedef struct {
    VECTOR(TableField) fields;
    Dict names;
    Arena *arena;
} FieldList;

/* Gives its place. A name that is taken gets the prefix. */
static int add_field(FieldList *list, TableField field, const char *prefix) {
    while (dict_find(&list->names, str_from(field.name)) != NONE)
        field.name = arena_printf(list->arena, "%s.%s", prefix, field.name).data;
    VECTOR_PUSH(list->fields, field);
    return dict_add(&list->names, str_from(field.name));
}

static bool is_repeat(const TableLayout *layout, Str name) {
    for (int i = 0; i < layout->shown.count; i++) {
        const Column column = layout->shown.columns[i];
        if (may_repeat_carried(column) && str_is(name, COLUMNS[column].key))
            return !layout->contradicted[column];
    }
    return false;
}

static void add_flat_fields(TableLayout *layout, FieldList *list) {
    const Outline *carried = &layout->carried;
    Arena *arena = &layout->arena;
    layout->carried_places = ARENA_ARRAY(arena, int, carried->parts.count);
    for (int i = 0; i < dict_count(&carried->names); i++) {
        const Str name = dict_key(&carried->names, i);
        layout->carried_places[i] =
            is_repeat(layout, name)
                ? NONE
                : add_field(list, outline_field(&carried->parts.items[i], name.data, arena), "columns");
    }
    layout->slot_places = ARENA_ARRAY(arena, int, count_slot_labels(layout));
    for (int label = 0; label < count_slot_labels(layout); label++) {
        const char *name = legend_name(layout->legend, NAMES_SLOTS, label).data;
        layout->slot_places[label] = add_field(list, (TableField)LEAF(name, FIELD_TEXT), "slots");
        name = arena_printf(arena, "%s.currency", VECTOR_LAST(list->fields).name).data;
        if (layout->has_currency != NULL && layout->has_currency[label])
            add_field(list, (TableField)LEAF(name, FIELD_TEXT), "slots");
    }
}

static bool is_spread(const TableLayout *layout, Column column) {
    return layout->flat && (is_carried(column) || is_slots(column));
}

bool layout_finish(TableLayout *layout, Error *error) {
    FieldList list = {.arena = &layout->arena};
    for (int i = 0; i < layout->shown.count; i++)
        if (!is_spread(layout, layout->shown.columns[i]))
            add_field(&list, field_of_column(layout, layout->shown.columns[i]), "");
    if (layout->flat)
        add_flat_fields(layout, &list);
    layout->table =
        (TableField){"", FIELD_STRUCT, (int)list.fields.count, ARENA_VECTOR(&layout->arena, list.fields)};
    VECTOR_FREE(list.fields);
    dict_free(&list.names);
    const bool overflowed = layout->flat && layout->carried.seen && layout->carried.kind != FIELD_STRUCT;
    return (!overflowed && layout->table.child_count <= OUTLINE_MEMBER_LIMIT) ||
           FAIL(error, "a flat table would have over %d columns; leave out --flat", OUTLINE_MEMBER_LIMIT);
}

static void set_cell(Json *cell, const Json *value) {
    cell->kind = value->kind;
    cell->text = value->text;
    cell->child = value->child;
}

/* Until join_gathered, the cell's children are its texts, the last one first. */
static void gather(Json *cell, Str text, Arena *arena) {
    cell->child = arena_copy(arena, &(Json){.text = text, .next = cell->child}, 1, sizeof(Json));
}

static void join_gathered(Json *cell, Arena *arena) {
    const Str joiner = STR("; ");
    size_t size = 0;
    for (const Json *item = cell->child; item != NULL; item = item->next)
        size += item->text.size + joiner.size;
    char *end = ARENA_ARRAY(arena, char, size) + size;
    for (; cell->child != NULL; cell->child = cell->child->next) {
        memory_copy(end -= joiner.size, joiner.data, joiner.size);
        memory_copy(end -= cell->child->text.size, cell->child->text.data, cell->child->text.size);
    }
    cell->kind = JSON_STRING;
    cell->text = (Str){end, size - joiner.size};
}

/* Of an object, such as a flag, the first member stands for it. */
static void gather_items(Json *cell, const Json *list, Arena *arena) {
    JSON_EACH(item, list)
        gather(cell, item->child != NULL ? item->child->text : item->text, arena);
}

static void spread_carried(const TableLayout *layout, const Json *carried, Json *cells) {
    for (const Json *member = carried->child; member != NULL; member = member->next) {
        const int place = layout->carried_places[dict_find(&layout->carried.names, member->key)];
        if (place != NONE)
            set_cell(&cells[place], member);
    }
}

static void spread_row_slots(const TableLayout *layout, const Batch *batch, int row, Json *cells,
                             Arena *arena) {
    const NumberList labels = batch_list(batch, COLUMN_SLOT_LABEL, row);
    const Json *slot = json_first(batch_show_column(batch, COLUMN_SLOT_LABEL, row, arena));
    for (int i = 0; i < labels.count; i++, slot = slot->next) {
        const Json *value = json_member(slot, "value");
        Json *cell = &cells[layout->slot_places[labels.items[i]]];
        gather(cell, json_text(value != NULL ? value : json_member(slot, "text")), arena);
        if (layout->has_currency[labels.items[i]])
            gather(cell + 1, json_text(json_member(slot, "currency")), arena);
    }
}

static void spread_call_slots(const TableLayout *layout, const Json *slots, Json *cells, Arena *arena) {
    for (const Json *member = slots->child; member != NULL; member = member->next) {
        const int label = dict_find(&layout->legend->tables[NAMES_SLOTS], member->key);
        if (label != NONE)
            gather_items(&cells[layout->slot_places[label]], member, arena);
    }
}

static const Json *show_cell(const TableLayout *layout, const Batch *batch, Column column, int row,
                             Arena *arena) {
    if (layout->typed && COLUMNS[column].shape == SHAPE_JSON)
        return parse_column(batch, column, row, arena);
    const Json *value = batch_show_column(batch, column, row, arena);
    if (layout->typed && kind_of_item(column) == FIELD_MOMENT && value->kind != JSON_NULL)
        return json_of(arena, JSON_NUMBER, arena_printf(arena, "%.3f", batch_real(batch, column, row)));
    const bool is_left_out = COLUMNS[column].sparse && value->kind == JSON_STRING && value->text.size == 0;
    return is_left_out ? json_of(arena, JSON_NULL, STR("")) : value;
}

const Json *layout_cells(const TableLayout *layout, const Batch *batch, int row, Arena *arena) {
    const int count = layout->table.child_count;
    Json *object = ARENA_ARRAY(arena, Json, 1 + count);
    Json *cells = object + 1;
    *object = (Json){.kind = JSON_OBJECT, .child = cells};
    for (int i = 0; i < count; i++)
        cells[i] = (Json){.key = str_from(layout->table.children[i].name),
                          .text = STR(""),
                          .next = i + 1 < count ? &cells[i + 1] : NULL};
    for (int i = 0, place = 0; i < layout->shown.count; i++) {
        const Column column = layout->shown.columns[i];
        if (!is_spread(layout, column) && layout->flat && COLUMNS[column].shape == SHAPE_LIST)
            gather_items(&cells[place++], batch_show_column(batch, column, row, arena), arena);
        else if (!is_spread(layout, column))
            set_cell(&cells[place++], show_cell(layout, batch, column, row, arena));
        else if (is_carried(column))
            spread_carried(layout, parse_column(batch, column, row, arena), cells);
        else if (column == COLUMN_SLOT_LABEL)
            spread_row_slots(layout, batch, row, cells, arena);
        else
            spread_call_slots(layout, parse_column(batch, column, row, arena), cells, arena);
    }
    for (int i = 0; i < count; i++)
        if (cells[i].kind == JSON_NULL && cells[i].child != NULL)
            join_gathered(&cells[i], arena);
    return object;
}

void layout_free(TableLayout *layout) {
    outline_free(&layout->carried);
    arena_free(&layout->arena);
}
