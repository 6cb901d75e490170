/* Prints the lines of schemas/result.json that the column table decides. */
#include <stdio.h>

#include "base/json_writer.h"
#include "batch/columns.h"

static const char *const TYPE_NAMES[] = {"uint8", "int32", "int64", "float32", "float64"};

static void print_dataset(Str path, ItemType type, Str length, NameTable names, const char *about) {
    Buffer line = {0};
    JsonWriter json = {.out = &line};
    json_open(&json, NULL, JSON_OBJECT);
    json_put_text(&json, "type", str_from(TYPE_NAMES[type]));
    json_put_lines(&json, "shape", length);
    if (names != NAMES_NONE)
        json_put_text(&json, "indexes", str_from(NAME_TABLES[names].path));
    json_put_text(&json, "about", str_from(about));
    json_close(&json);
    printf("    \"%s\": %s,\n", path.data, buffer_terminated(&line));
    VECTOR_FREE(line);
}

int main(void) {
    Arena arena = {0};
    Str items = {0};
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        const ColumnSpec *spec = &COLUMNS[column];
        if (!column_is_stored(column))
            continue;
        const Str path = str_from(spec->path);
        const Str table = spec->of_turns ? STR("turns") : str_slice(path, 0, str_find(path, '/'));
        if (column_stores_offsets(column)) {
            items = arena_printf(&arena, "%.*s items", (int)(strrchr(path.data, '/') - path.data), path.data);
            print_dataset(column_offsets_path(column, &arena), TYPE_INT64,
                          arena_printf(&arena, "%.*s + 1", STR_ARGS(table)), NAMES_NONE,
                          "Where each one's entries start");
        }
        print_dataset(path, spec->type, spec->shape == SHAPE_ONE ? table : items, spec->names, spec->about);
    }
    arena_free(&arena);
    return 0;
}
