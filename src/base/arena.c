#include "base/arena.h"

#include <stdalign.h>

/* Under AddressSanitizer, only the parts of a block that were handed out may be touched. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

struct ArenaBlock {
    ArenaBlock *previous;
    size_t size;
    alignas(MEMORY_ALIGNMENT) char bytes[];
};

static void add_block(Arena *arena, size_t size) {
    ArenaBlock *block = memory_aligned(1, sizeof(ArenaBlock) + size);
    block->previous = arena->block;
    block->size = size;
    ASAN_POISON_MEMORY_REGION(block->bytes, size);
    arena->block = block;
    arena->used = 0;
    arena->total += size;
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    const size_t bytes = count * size;
    const size_t alignment = bytes >= MEMORY_ALIGNMENT ? MEMORY_ALIGNMENT : 8;
    arena->used = (arena->used + alignment - 1) & ~(alignment - 1);
    if (arena->block == NULL || arena->used + bytes > arena->block->size)
        add_block(arena, MAX(MAX(bytes, 4096), arena->total / 2));
    char *start = arena->block->bytes + arena->used;
    arena->used += bytes;
    ASAN_UNPOISON_MEMORY_REGION(start, bytes);
    return start;
}

void *arena_zeroed(Arena *arena, size_t count, size_t size) {
    return memset(arena_alloc(arena, count, size), 0, count * size);
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) {
    void *copy = arena_alloc(arena, count, size);
    memory_copy(copy, items, count * size);
    return copy;
}

Str arena_str(Arena *arena, Str str) {
    char *copy = arena_alloc(arena, str.size + 1, 1);
    memory_copy(copy, str.data, str.size);
    copy[str.size] = '\0';
    return (Str){copy, str.size};
}

Str arena_keep(Arena *arena, Buffer *buffer) {
    const Str copy = arena_str(arena, buffer_str(buffer));
    VECTOR_FREE(*buffer);
    return copy;
}

Str arena_printf(Arena *arena, const char *format, ...) {
    Buffer buffer = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&buffer, format, arguments);
    va_end(arguments);
    return arena_keep(arena, &buffer);
}

void arena_reset(Arena *arena) {
    if (arena->block == NULL)
        return;
    if (arena->block->previous != NULL) {
        const size_t total = arena->total;
        arena_free(arena);
        add_block(arena, total);
    } else {
        ASAN_POISON_MEMORY_REGION(arena->block->bytes, MIN(arena->used, arena->block->size));
    }
    arena->used = 0;
}

void arena_free(Arena *arena) {
    while (arena->block != NULL) {
        ArenaBlock *previous = arena->block->previous;
        free(arena->block);
        arena->block = previous;
    }
    *arena = (Arena){0};
}
