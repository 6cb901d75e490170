/* Allocation that never returns NULL, and growable arrays.
 * Running out of memory ends the process with a message: no caller could do better. */
#ifndef RETAG_BASE_MEMORY_H
#define RETAG_BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define DIVIDE_UP(value, step) (((value) + (step)-1) / (step))
#define ROUND_UP(value, step) (DIVIDE_UP(value, step) * (step))

enum { MEMORY_ALIGNMENT = 64 };

/* All are released with free(). */
__attribute__((returns_nonnull)) void *memory_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_aligned(size_t count, size_t size); /* not zeroed */
__attribute__((returns_nonnull)) void *memory_aligned_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_grow(void *block, size_t *capacity, size_t needed, size_t size);

#define NEW(type) ((type *)memory_zeroed(1, sizeof(type)))
#define NEW_ARRAY(type, count) ((type *)memory_zeroed((size_t)(count), sizeof(type)))

/* memcpy and qsort that accept the NULL of an empty array. */
static inline void memory_copy(void *to, const void *from, size_t bytes) {
    if (bytes > 0 && to != NULL && from != NULL)
        memcpy(to, from, bytes);
}

static inline void memory_sort(void *items, size_t count, size_t size,
                               int (*compare)(const void *, const void *)) {
    if (count > 1 && items != NULL)
        qsort(items, count, size, compare);
}

/* Asks for bytes that will be read soon, where the CPU could not guess it. */
static inline void memory_prefetch(const void *start, size_t size) {
    for (size_t offset = 0; offset < size + MEMORY_ALIGNMENT - 1; offset += MEMORY_ALIGNMENT)
        __builtin_prefetch((const char *)start + offset);
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Binary search. Moves `place` on to the first place where `is_before`, an expression of it, is false; or to
 * `end`. */
#define BISECT(place, end, is_before)                          \
    do {                                                       \
        __typeof__(place) low_ = (place);                      \
        for (__typeof__(place) high_ = (end); low_ < high_;) { \
            (place) = low_ + (high_ - low_) / 2;               \
            if (is_before)                                     \
                low_ = (place) + 1;                            \
            else                                               \
                high_ = (place);                               \
        }                                                      \
        (place) = low_;                                        \
    } while (0)

/* A growable array; all zeros is empty. The macros evaluate `vector` more than once. */
#define VECTOR(type)            \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

#define VECTOR_RESERVE(vector, needed)                                                                \
    ((void)((vector).items != NULL && (size_t)(needed) <= (vector).capacity                           \
                ? (vector).items                                                                      \
                : ((vector).items = memory_grow((vector).items, &(vector).capacity, (size_t)(needed), \
                                                sizeof *(vector).items))))
#define VECTOR_PUSH(vector, ...)                                                               \
    (VECTOR_RESERVE(vector, (vector).count + 1), (vector).items[(vector).count] = __VA_ARGS__, \
     (void)(vector).count++)
/* New items are not initialised. */
#define VECTOR_RESIZE(vector, size) (VECTOR_RESERVE(vector, size), (void)((vector).count = (size_t)(size)))
/* Resizes, and sets every item to zero. */
#define VECTOR_ZERO(vector, size) \
    (VECTOR_RESIZE(vector, size), (void)memset((vector).items, 0, (vector).count * sizeof *(vector).items))
#define VECTOR_APPEND(vector, values, size)                                                         \
    (VECTOR_RESERVE(vector, (vector).count + (size_t)(size)),                                       \
     memory_copy((vector).items + (vector).count, values, (size_t)(size) * sizeof *(vector).items), \
     (void)((vector).count += (size_t)(size)))
#define VECTOR_SORT(vector, compare) \
    memory_sort((vector).items, (vector).count, sizeof *(vector).items, compare)
#define VECTOR_LAST(vector) ((vector).items[(vector).count - 1])
#define VECTOR_FREE(vector) \
    (free((void *)(vector).items), (vector).items = NULL, (void)((vector).count = (vector).capacity = 0))

typedef VECTOR(int) IntVector;
typedef VECTOR(float) FloatVector;

enum { INT_BLOCK = 8 };

/* Appends a few values without a branch on how many. INT_BLOCK more must be readable after them. */
static inline void ints_append_few(IntVector *vector, const int *values, size_t count) {
    VECTOR_RESERVE(*vector, vector->count + count + INT_BLOCK);
    size_t done = 0;
    do
        memcpy(vector->items + vector->count + done, values + done, INT_BLOCK * sizeof *values);
    while ((done += INT_BLOCK) < count);
    vector->count += count;
}

/* Sorts ascending and drops repeats. Returns the new count. */
size_t ints_sort_unique(int *values, size_t count);
void doubles_sort(double *values, size_t count); /* ascending */

#endif
