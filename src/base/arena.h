/* Bump allocation for things that die together. All zeros is an empty arena. */
#ifndef RETAG_BASE_ARENA_H
#define RETAG_BASE_ARENA_H

#include "base/str.h"

typedef struct ArenaBlock ArenaBlock;

typedef struct {
    ArenaBlock *block;
    size_t used;  /* of the newest block */
    size_t total; /* the size of all blocks */
} Arena;

/* Requests of MEMORY_ALIGNMENT bytes or more are aligned to it, smaller ones to 8. */
__attribute__((returns_nonnull)) void *arena_alloc(Arena *arena, size_t count, size_t size); /* not zeroed */
__attribute__((returns_nonnull)) void *arena_zeroed(Arena *arena, size_t count, size_t size);
__attribute__((returns_nonnull)) void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);
Str arena_str(Arena *arena, Str str);         /* a NUL-terminated copy */
Str arena_keep(Arena *arena, Buffer *buffer); /* the same, and frees the buffer */
Str arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2);

/* Forgets every allocation and keeps the memory, so that a steady state allocates nothing. */
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, (size_t)(count), sizeof(type)))
#define ARENA_ZEROED(arena, type, count) ((type *)arena_zeroed(arena, (size_t)(count), sizeof(type)))
#define ARENA_VECTOR(arena, vector) arena_copy(arena, (vector).items, (vector).count, sizeof *(vector).items)

#endif
