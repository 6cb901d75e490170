#include "write/outline.h"

#include <float.h>

/* An inner object with more names than this is a map, whose names are data. */
enum { INNER_MEMBER_LIMIT = 256 };

static int count_digits(Str number) {
    int digits = 0;
    for (size_t i = 0; i < number.size && ascii_lower(number.data[i]) != 'e'; i++)
        digits += ascii_is_digit(number.data[i]) && (digits > 0 || number.data[i] != '0');
    return digits;
}

static FieldKind judge_number(Outline *outline, Str text) {
    static const int64_t EXACT = INT64_C(1) << DBL_MANT_DIG;
    int64_t integer = 0;
    double real = 0;
    if (!str_to_integer(text, &integer))
        return count_digits(text) <= DBL_DECIMAL_DIG && str_to_number(text, &real) ? FIELD_REAL : FIELD_TEXT;
    outline->has_long_integer |= integer > EXACT || integer < -EXACT;
    return FIELD_INTEGER;
}

static FieldKind judge(Outline *outline, const Json *value, int depth) {
    switch (value->kind) {
    case JSON_BOOLEAN:
        return FIELD_BOOLEAN;
    case JSON_NUMBER:
        return judge_number(outline, value->text);
    case JSON_ARRAY:
        return depth > 0 ? FIELD_LIST : FIELD_TEXT;
    case JSON_OBJECT:
        return depth > 0 ? FIELD_STRUCT : FIELD_TEXT;
    default:
        return FIELD_TEXT;
    }
}

static bool is_number(FieldKind kind) {
    return kind == FIELD_INTEGER || kind == FIELD_REAL;
}

static void make_text(Outline *outline) {
    outline_free(outline);
    *outline = (Outline){.seen = true, .kind = FIELD_TEXT};
}

static void add_value(Outline *outline, const Json *value, int depth, int member_limit) {
    if (value->kind == JSON_NULL || (outline->seen && outline->kind == FIELD_TEXT))
        return;
    const FieldKind kind = judge(outline, value, depth);
    if (!outline->seen || kind == outline->kind)
        outline->kind = kind;
    else if (is_number(kind) && is_number(outline->kind))
        outline->kind = FIELD_REAL;
    else
        make_text(outline);
    outline->seen = true;
    if (outline->kind == FIELD_REAL && outline->has_long_integer)
        make_text(outline);
    for (const Json *child = value->child; child != NULL && outline->kind != FIELD_TEXT;
         child = child->next) {
        const int part = kind == FIELD_STRUCT ? dict_add(&outline->names, child->key) : 0;
        if ((size_t)part == outline->parts.count)
            VECTOR_PUSH(outline->parts, (Outline){0});
        add_value(&outline->parts.items[part], child, depth - 1, INNER_MEMBER_LIMIT);
        if (part == member_limit)
            make_text(outline);
    }
}

void outline_add(Outline *outline, const Json *value, int depth) {
    add_value(outline, value, depth, OUTLINE_MEMBER_LIMIT);
}

/* Parquet has no struct without members, and no name with a NUL. */
static bool can_be_struct(const Outline *outline) {
    for (int i = 0; i < dict_count(&outline->names); i++)
        if (strlen(dict_key(&outline->names, i).data) < dict_key(&outline->names, i).size)
            return false;
    return outline->parts.count > 0;
}

TableField outline_field(const Outline *outline, const char *name, Arena *arena) {
    static const TableField ANY_ITEM = {"item", FIELD_TEXT, 0, NULL};
    const int count = (int)outline->parts.count;
    if (outline->kind == FIELD_STRUCT && !can_be_struct(outline))
        return (TableField){name, FIELD_TEXT, 0, NULL};
    if (outline->kind == FIELD_LIST && count == 0)
        return (TableField){name, FIELD_LIST, 1, &ANY_ITEM};
    TableField *children = ARENA_ARRAY(arena, TableField, count);
    for (int i = 0; i < count; i++)
        children[i] = outline_field(
            &outline->parts.items[i],
            outline->kind == FIELD_LIST ? ANY_ITEM.name : dict_key(&outline->names, i).data, arena);
    return (TableField){name, outline->kind, count, children};
}

void outline_free(Outline *outline) {
    for (size_t i = 0; i < outline->parts.count; i++)
        outline_free(&outline->parts.items[i]);
    VECTOR_FREE(outline->parts);
    dict_free(&outline->names);
}
