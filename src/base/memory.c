#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>

static void *checked(void *block) {
    if (block == NULL) {
        fputs("retag: error: out of memory; give the job more (sbatch --mem-per-cpu) or run fewer ranks a "
              "node\n",
              stderr);
        _Exit(1);
    }
    return block;
}

static size_t total_bytes(size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        checked(NULL);
    return MAX(bytes, 1);
}

void *memory_zeroed(size_t count, size_t size) {
    return checked(calloc(total_bytes(count, size), 1));
}

void *memory_aligned(size_t count, size_t size) {
    return checked(aligned_alloc(MEMORY_ALIGNMENT, ROUND_UP(total_bytes(count, size), MEMORY_ALIGNMENT)));
}

void *memory_aligned_zeroed(size_t count, size_t size) {
    return memset(memory_aligned(count, size), 0, count * size);
}

void *memory_resize(void *block, size_t count, size_t size) {
    return checked(realloc(block, total_bytes(count, size)));
}

void *memory_grow(void *block, size_t *capacity, size_t needed, size_t size) {
    *capacity = MAX(MAX(needed, 8), *capacity + *capacity / 2);
    return memory_resize(block, *capacity, size);
}

static int compare_ints(const void *a, const void *b) {
    return COMPARE(*(const int *)a, *(const int *)b);
}

static void insertion_sort(int *values, size_t count) {
    for (size_t i = 1; i < count; i++) {
        const int value = values[i];
        size_t j = i;
        for (; j > 0 && values[j - 1] > value; j--)
            values[j] = values[j - 1];
        values[j] = value;
    }
}

size_t ints_sort_unique(int *values, size_t count) {
    if (count <= 48)
        insertion_sort(values, count);
    else
        memory_sort(values, count, sizeof *values, compare_ints);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || values[i] != values[kept - 1])
            values[kept++] = values[i];
    return kept;
}

static int compare_doubles(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

void doubles_sort(double *values, size_t count) {
    memory_sort(values, count, sizeof *values, compare_doubles);
}
