/* Attributes and datasets. Objects record no times, so equal content gives equal bytes. */
#include "base/utf8.h"
#include "store/internal.h"

static hid_t native_type(ItemType type) {
    const hid_t types[] = {H5T_NATIVE_UINT8, H5T_NATIVE_INT32, H5T_NATIVE_INT64, H5T_NATIVE_FLOAT,
                           H5T_NATIVE_DOUBLE};
    return types[type];
}

static hid_t string_type(void) {
    static hid_t type = H5I_INVALID_HID;
    if (type < 0) {
        type = H5Tcopy(H5T_C_S1);
        H5Tset_size(type, H5T_VARIABLE);
        H5Tset_cset(type, H5T_CSET_UTF8);
    }
    return type;
}

/* A path, for one, need not be valid UTF-8. */
static const char *storable(Arena *arena, Str text) {
    Buffer repaired = {0};
    utf8_repair(&repaired, text);
    return arena_keep(arena, &repaired).data;
}

static void put_attribute(Store *store, const char *name, hid_t type, const void *value) {
    if (store->failed)
        return;
    const hid_t space = H5Screate(H5S_SCALAR);
    const hid_t attribute =
        store_track(store, H5Acreate2(store->file, name, type, space, H5P_DEFAULT, H5P_DEFAULT), name);
    if (attribute >= 0) {
        store_track(store, H5Awrite(attribute, type, value), name);
        store_track(store, H5Aclose(attribute), name);
    }
    H5Sclose(space);
}

static void get_attribute(Store *store, const char *name, hid_t type, void *value) {
    const hid_t attribute =
        store->failed ? H5I_INVALID_HID : store_track(store, H5Aopen(store->file, name, H5P_DEFAULT), name);
    if (attribute < 0)
        return;
    const hid_t space = H5Aget_space(attribute);
    store_track(store, H5Sget_simple_extent_npoints(space) == 1 ? H5Aread(attribute, type, value) : -1, name);
    H5Sclose(space);
    H5Aclose(attribute);
}

void store_put_text(Store *store, const char *name, Str text) {
    Arena arena = {0};
    const char *value = storable(&arena, text);
    put_attribute(store, name, string_type(), (const void *)&value);
    arena_free(&arena);
}

void store_put_integer(Store *store, const char *name, int64_t value) {
    put_attribute(store, name, H5T_NATIVE_INT64, &value);
}

Str store_get_text(Store *store, const char *name, Arena *arena) {
    char *value = NULL;
    get_attribute(store, name, string_type(), (void *)&value);
    const Str text = arena_str(arena, str_from(value));
    H5free_memory(value);
    return text;
}

int64_t store_get_integer(Store *store, const char *name) {
    int64_t value = 0;
    get_attribute(store, name, H5T_NATIVE_INT64, &value);
    return value;
}

static void make_groups(Store *store, const char *name) {
    const hid_t creation = H5Pcreate(H5P_GROUP_CREATE);
    H5Pset_obj_track_times(creation, false);
    for (const char *slash = strchr(name, '/'); slash != NULL && !store->failed;
         slash = strchr(slash + 1, '/')) {
        char *path = str_copy((Str){name, (size_t)(slash - name)});
        if (store_track(store, H5Lexists(store->file, path, H5P_DEFAULT), name) == 0)
            store_track(store,
                        H5Gclose(store_track(
                            store, H5Gcreate2(store->file, path, H5P_DEFAULT, creation, H5P_DEFAULT), name)),
                        name);
        free(path);
    }
    H5Pclose(creation);
}

static hid_t keep_open(Store *store, const char *name, hid_t dataset) {
    dict_add(&store->names, str_from(name));
    VECTOR_PUSH(store->datasets, dataset);
    return store_track(store, dataset, name);
}

/* Compressed if `chunk` is not 0. */
static hid_t create_dataset(Store *store, const char *name, hid_t type, int64_t rows, int64_t columns,
                            int64_t chunk) {
    make_groups(store, name);
    if (store->failed)
        return H5I_INVALID_HID;
    const hsize_t shape[] = {(hsize_t)rows, (hsize_t)columns};
    const hid_t space = H5Screate_simple(columns > 0 ? 2 : 1, shape, NULL);
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_obj_track_times(creation, false);
    if (chunk > 0) {
        H5Pset_chunk(creation, 1, (const hsize_t[]){(hsize_t)chunk});
        H5Pset_shuffle(creation);
        H5Pset_deflate(creation, 1);
    }
    const hid_t dataset = keep_open(
        store, name, H5Dcreate2(store->file, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
    H5Pclose(creation);
    H5Sclose(space);
    return dataset;
}

hid_t store_find_dataset(Store *store, const char *name) {
    if (store->failed)
        return H5I_INVALID_HID;
    const int id = dict_find(&store->names, str_from(name));
    return id != NONE ? store->datasets.items[id]
                      : keep_open(store, name, H5Dopen2(store->file, name, H5P_DEFAULT));
}

static void put_values(Store *store, const char *name, hid_t type, const void *values, int64_t rows,
                       int64_t columns) {
    const hid_t dataset = create_dataset(store, name, type, rows, columns, 0);
    if (dataset >= 0 && rows > 0)
        store_track(store, H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), name);
}

void store_put_array(Store *store, const char *name, ItemType type, const void *values, int64_t rows,
                     int64_t columns) {
    put_values(store, name, native_type(type), values, rows, columns);
}

void store_put_strings(Store *store, const char *name, const StrVector *strings) {
    Arena arena = {0};
    const char **values = ARENA_ARRAY(&arena, const char *, strings->count);
    for (size_t i = 0; i < strings->count; i++)
        values[i] = storable(&arena, strings->items[i]);
    put_values(store, name, string_type(), (const void *)values, (int64_t)strings->count, 0);
    arena_free(&arena);
}

int64_t store_length(Store *store, const char *name) {
    const hid_t dataset = store_find_dataset(store, name);
    if (dataset < 0)
        return 0;
    const hid_t space = H5Dget_space(dataset);
    const int64_t length = store_track(store, H5Sget_simple_extent_npoints(space), name);
    H5Sclose(space);
    return MAX(length, 0);
}

bool store_has_type(Store *store, const char *name, ItemType type) {
    const hid_t dataset = store_find_dataset(store, name);
    if (dataset < 0)
        return false;
    const hid_t stored = H5Dget_type(dataset);
    const bool same = H5Tequal(stored, native_type(type)) > 0;
    H5Tclose(stored);
    return same;
}

static void get_values(Store *store, const char *name, hid_t type, void *values, int64_t count) {
    if (store_length(store, name) != count)
        store_reject(store, name);
    if (!store->failed && count > 0)
        store_track(store,
                    H5Dread(store_find_dataset(store, name), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values),
                    name);
}

void store_get_array(Store *store, const char *name, ItemType type, void *values, int64_t count) {
    if (!store_has_type(store, name, type))
        store_reject(store, name);
    get_values(store, name, native_type(type), values, count);
}

void store_get_slice(Store *store, const char *name, ItemType type, void *values, int64_t first,
                     int64_t count) {
    const hid_t dataset = store_find_dataset(store, name);
    if (dataset < 0 || count == 0)
        return;
    const hsize_t start = (hsize_t)first;
    const hsize_t length = (hsize_t)count;
    const hid_t in_file = H5Dget_space(dataset);
    const hid_t in_memory = H5Screate_simple(1, &length, NULL);
    const bool selected = H5Sget_simple_extent_ndims(in_file) == 1 &&
                          H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &start, NULL, &length, NULL) >= 0;
    store_track(store,
                selected ? H5Dread(dataset, native_type(type), in_memory, in_file, H5P_DEFAULT, values) : -1,
                name);
    H5Sclose(in_memory);
    H5Sclose(in_file);
}

void store_get_strings(Store *store, const char *name, StrVector *strings, Arena *arena) {
    const int64_t count = store_length(store, name);
    char **values = NEW_ARRAY(char *, count);
    get_values(store, name, string_type(), (void *)values, count);
    for (int64_t i = 0; i < count; i++) {
        VECTOR_PUSH(*strings, arena_str(arena, str_from(values[i])));
        H5free_memory(values[i]);
    }
    free((void *)values);
}

void store_get_dict(Store *store, const char *name, Dict *dict) {
    Arena arena = {0};
    StrVector keys = {0};
    store_get_strings(store, name, &keys, &arena);
    for (size_t i = 0; i < keys.count; i++)
        if ((size_t)dict_add(dict, keys.items[i]) != i)
            store_reject(store, name);
    VECTOR_FREE(keys);
    arena_free(&arena);
}

int64_t store_chunk_length(ItemType type, int64_t length) {
    return MIN(length, (int64_t)(CHUNK_BYTES / item_size(type)));
}

void store_put_column(Store *store, const char *name, ItemType type, int64_t length) {
    create_dataset(store, name, native_type(type), length, 0, store_chunk_length(type, length));
}

int64_t store_reserve_chunk(Store *store, const char *name, int64_t first, size_t size) {
    const hid_t dataset = store_find_dataset(store, name);
    return dataset >= 0 ? store_track(store, driver_leave_hole(dataset, (hsize_t)first, size), name) : NONE;
}
