/* The narrowest type that holds each of many JSON values without loss. */
#ifndef RETAG_WRITE_OUTLINE_H
#define RETAG_WRITE_OUTLINE_H

#include "base/dict.h"
#include "parquet/parquet.h"

enum { OUTLINE_MEMBER_LIMIT = 16384 }; /* a spreadsheet's columns */

/* All zeros has seen nothing but null. Values that fit no other kind make it FIELD_TEXT. */
typedef struct Outline {
    bool seen;
    bool has_long_integer; /* that a double would round */
    FieldKind kind;
    Dict names;                   /* of a struct's members, as they first occur */
    VECTOR(struct Outline) parts; /* those members, or a list's items */
} Outline;

/* Lists and objects more than `depth` levels down are text, as are objects with too many members. */
void outline_add(Outline *outline, const Json *value, int depth);

/* Borrows the outline's names. */
TableField outline_field(const Outline *outline, const char *name, Arena *arena);

void outline_free(Outline *outline);

#endif
