/* HDF5's shuffle and deflate filters, applied outside the library so that every rank can help. */
#include <libdeflate.h>

#include "store/store.h"

struct Compressor {
    struct libdeflate_compressor *deflate;
    Buffer shuffled, compressed;
    size_t zeros; /* the size of the last chunk, if it held nothing else */
};

static void *allocate(size_t size) {
    return memory_resize(NULL, size, 1);
}

Compressor *compressor_create(void) {
    Compressor *compressor = NEW(Compressor);
    libdeflate_set_memory_allocator(allocate, free);
    compressor->deflate = libdeflate_alloc_compressor(1);
    return compressor;
}

void compressor_destroy(Compressor *compressor) {
    libdeflate_free_compressor(compressor->deflate);
    VECTOR_FREE(compressor->shuffled);
    VECTOR_FREE(compressor->compressed);
    free(compressor);
}

/* Every value's first byte, then every second byte, and so on. */
static inline void shuffle(char *restrict to, const char *restrict from, size_t count, size_t size) {
    for (size_t i = 0; i < count; i++)
        for (size_t byte = 0; byte < size; byte++)
            to[byte * count + i] = from[i * size + byte];
}

Str compressor_run(Compressor *compressor, Str values, ItemType type) {
    const size_t size = item_size(type);
    const bool is_zeros = values.data[0] == 0 && memcmp(values.data, values.data + 1, values.size - 1) == 0;
    if (is_zeros && values.size == compressor->zeros) /* as in every column that a run has no use for */
        return buffer_str(&compressor->compressed);
    compressor->zeros = is_zeros ? values.size : 0;
    if (size > 1) {
        VECTOR_RESIZE(compressor->shuffled, values.size);
        if (size == 4) /* with a constant size the loop is vectorised */
            shuffle(compressor->shuffled.items, values.data, values.size / 4, 4);
        else
            shuffle(compressor->shuffled.items, values.data, values.size / 8, 8);
        values = buffer_str(&compressor->shuffled);
    }
    Buffer *out = &compressor->compressed;
    VECTOR_RESERVE(*out, libdeflate_zlib_compress_bound(compressor->deflate, values.size));
    out->count =
        libdeflate_zlib_compress(compressor->deflate, values.data, values.size, out->items, out->capacity);
    return buffer_str(out);
}
