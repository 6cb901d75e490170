/* Reads long datasets a chunk at a time and undoes the filters outside HDF5, whose zlib is much
 * slower. */
#include <libdeflate.h>

#include "store/internal.h"

typedef struct {
    int64_t length; /* of a chunk, in values; 0 unless the dataset is as store_put_column makes it */
    int64_t total;
    int64_t first; /* of the chunk in `values` */
    Buffer values;
} OpenColumn;

struct Inflater {
    struct libdeflate_decompressor *deflate;
    Buffer compressed, shuffled;
    Dict names;
    VECTOR(OpenColumn) columns; /* by name */
};

static bool has_filter(hid_t creation, unsigned place, H5Z_filter_t filter) {
    return H5Pget_filter2(creation, place, NULL, NULL, NULL, 0, NULL, NULL) == filter;
}

static int64_t chunk_length(Store *store, const char *name, ItemType type) {
    if (!store_has_type(store, name, type))
        return 0;
    const hid_t creation = H5Dget_create_plist(store_find_dataset(store, name));
    hsize_t length = 0;
    const bool usual = H5Pget_nfilters(creation) == 2 && has_filter(creation, 0, H5Z_FILTER_SHUFFLE) &&
                       has_filter(creation, 1, H5Z_FILTER_DEFLATE) && H5Pget_chunk(creation, 1, &length) == 1;
    H5Pclose(creation);
    return usual ? (int64_t)length : 0;
}

static OpenColumn *open_column(Store *store, const char *name, ItemType type) {
    if (store->inflater == NULL) {
        store->inflater = NEW(Inflater);
        store->inflater->deflate = libdeflate_alloc_decompressor();
    }
    Inflater *inflater = store->inflater;
    const size_t id = (size_t)dict_add(&inflater->names, str_from(name));
    if (id >= inflater->columns.count)
        VECTOR_PUSH(inflater->columns,
                    (OpenColumn){chunk_length(store, name, type), store_length(store, name), .first = NONE});
    return &inflater->columns.items[id];
}

static inline void unshuffle(char *restrict to, const char *restrict from, size_t count, size_t size) {
    for (size_t i = 0; i < count; i++)
        for (size_t byte = 0; byte < size; byte++)
            to[i * size + byte] = from[byte * count + i];
}

static bool read_chunk(hid_t dataset, const hsize_t *offset, uint32_t *skipped_filters, Buffer *bytes) {
#if H5_VERSION_GE(2, 0, 0)
    return H5Dread_chunk2(dataset, H5P_DEFAULT, offset, skipped_filters, bytes->items,
                          &(size_t){bytes->count}) >= 0;
#else
    return H5Dread_chunk(dataset, H5P_DEFAULT, offset, skipped_filters, bytes->items) >= 0;
#endif
}

static bool load_chunk(Store *store, const char *name, size_t size, OpenColumn *column, int64_t first) {
    Inflater *inflater = store->inflater;
    const hid_t dataset = store_find_dataset(store, name);
    const hsize_t offset = (hsize_t)first;
    const size_t count = (size_t)column->length;
    hsize_t stored = 0;
    uint32_t skipped_filters = 0;
    column->first = NONE;
    if (H5Dget_chunk_storage_size(dataset, &offset, &stored) < 0)
        return false;
    Buffer *inflated = size > 1 ? &inflater->shuffled : &column->values;
    VECTOR_RESIZE(inflater->compressed, stored);
    VECTOR_RESIZE(column->values, count * size);
    VECTOR_RESIZE(*inflated, count * size);
    if (!read_chunk(dataset, &offset, &skipped_filters, &inflater->compressed) || skipped_filters != 0 ||
        libdeflate_zlib_decompress(inflater->deflate, inflater->compressed.items, stored, inflated->items,
                                   inflated->count, NULL) != LIBDEFLATE_SUCCESS)
        return false;
    if (size == 4) /* with a constant size the loop is vectorised */
        unshuffle(column->values.items, inflated->items, count, 4);
    else if (size == 8)
        unshuffle(column->values.items, inflated->items, count, 8);
    column->first = first;
    return true;
}

void store_get_column(Store *store, const char *name, ItemType type, void *values, int64_t first,
                      int64_t count) {
    OpenColumn *column = open_column(store, name, type);
    const size_t size = item_size(type);
    while (count > 0 && column->length > 0 && first + count <= column->total &&
           store->inflater->deflate != NULL && !store->failed) {
        const int64_t skipped = first % column->length;
        const int64_t taken = MIN(count, column->length - skipped);
        if (column->first != first - skipped && !load_chunk(store, name, size, column, first - skipped))
            break;
        memory_copy(values, column->values.items + (size_t)skipped * size, (size_t)taken * size);
        values = (char *)values + (size_t)taken * size;
        first += taken;
        count -= taken;
    }
    store_get_slice(store, name, type, values, first, count); /* whatever is unusual, or wrong */
}

void inflater_destroy(Inflater *inflater) {
    if (inflater == NULL)
        return;
    libdeflate_free_decompressor(inflater->deflate);
    for (size_t i = 0; i < inflater->columns.count; i++)
        VECTOR_FREE(inflater->columns.items[i].values);
    VECTOR_FREE(inflater->columns);
    VECTOR_FREE(inflater->compressed);
    VECTOR_FREE(inflater->shuffled);
    dict_free(&inflater->names);
    free(inflater);
}
