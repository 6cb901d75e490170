#include "nn/bags.h"

static Bags keep_rows(Bags bags, int rows, const IntVector *kept, Arena *arena) {
    int *starts = ARENA_ZEROED(arena, int, kept->count + 1);
    int *ids = ARENA_ARRAY(arena, int, bags.starts[rows]);
    for (size_t i = 0; i < kept->count; i++) {
        const int size = bags_size(bags, kept->items[i]);
        memory_copy(ids + starts[i], bags_ids(bags, kept->items[i]), (size_t)size * sizeof *ids);
        starts[i + 1] = starts[i] + size;
    }
    return (Bags){starts, ids};
}

const int *bags_merge_equal_rows(Bags *sets, size_t set_count, int *rows, Arena *arena) {
    int *numbers = ARENA_ARRAY(arena, int, *rows);
    Dict seen = {0};
    IntVector key = {0};
    IntVector kept = {0};
    for (int row = 0; row < *rows; row++) {
        key.count = 0;
        for (size_t set = 0; set < set_count; set++) {
            VECTOR_APPEND(key, bags_ids(sets[set], row), bags_size(sets[set], row));
            VECTOR_PUSH(key, NONE);
        }
        numbers[row] = dict_add(&seen, (Str){(const char *)key.items, key.count * sizeof(int)});
        if ((size_t)numbers[row] == kept.count)
            VECTOR_PUSH(kept, row);
    }
    for (size_t set = 0; set < set_count; set++)
        sets[set] = keep_rows(sets[set], *rows, &kept, arena);
    *rows = (int)kept.count;
    dict_free(&seen);
    VECTOR_FREE(key);
    VECTOR_FREE(kept);
    return numbers;
}
