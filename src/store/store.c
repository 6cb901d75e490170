/* A store's life: create or open, publish, close. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/version.h"
#include "store/internal.h"

hid_t store_track(Store *store, hid_t result, const char *name) {
    if (result < 0 && store->draft != NULL && !store->failed) {
        errno = errno != 0 ? errno : EIO;
        file_describe_failure(&store->error, "write", store->path);
        store->failed = true;
    } else if (result < 0) {
        store_reject(store, name);
    }
    errno = 0;
    return result;
}

void store_reject(Store *store, const char *name) {
    if (!store->failed)
        error_set(&store->error, STATUS_FAILED,
                  "%s is damaged: %s is missing or invalid; rerun the command that made it", store->path,
                  name);
    store->failed = true;
}

bool store_check(const Store *store, Error *error) {
    if (store->failed)
        *error = store->error;
    return !store->failed;
}

/* HDF5's exit handler crashes after a failed close, and its own messages only confuse. */
static Store *allocate(const char *path) {
    static bool started;
    if (!started) {
        H5dont_atexit();
        H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
        started = true;
    }
    Store *store = NEW(Store);
    store->path = str_copy(str_from(path));
    store->file = H5I_INVALID_HID;
    errno = 0;
    return store;
}

/* No locks, which some cluster file systems lack: a draft has one writer, and a published file none. */
static hid_t access_properties(void) {
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
    H5Pset_cache(access, 0, 521, 4 << 20, 1);
    return access;
}

static Store *checked(Store *store, Error *error) {
    if (store_check(store, error))
        return store;
    store_close(store);
    return NULL;
}

Store *store_create(const char *path, const StoreFormat *format, Error *error) {
    Store *store = allocate(path);
    store->draft = file_draft_name(path);
    store->seal.version = format->version;
    snprintf(store->seal.format, sizeof store->seal.format, "%s", format->name);

    const hid_t access = access_properties();
    const hid_t creation = H5Pcreate(H5P_FILE_CREATE);
    H5Pset_userblock(creation, SEAL_BYTES);
    H5Pset_obj_track_times(creation, false);
    driver_choose(access);
    store->file = store_track(store, H5Fcreate(store->draft, H5F_ACC_TRUNC, creation, access), "/");
    H5Pclose(creation);
    H5Pclose(access);

    char *name = str_format("retag-%s", format->name);
    store_put_text(store, "format", str_from(name));
    store_put_integer(store, "format_version", format->version);
    store_put_text(store, "retag_version", STR(RETAG_VERSION));
    free(name);
    return checked(store, error);
}

static bool check_format(const Store *store, const StoreFormat *format, Error *error) {
    if (format != NULL && !store_is(store, format))
        return FAIL(error, "%s is a %s file, but a %s file is needed here", store->path, store->seal.format,
                    format->name);
    if (format != NULL && store->seal.version > format->version)
        return FAIL(error, "%s has format version %d, and this retag reads up to %d; upgrade retag",
                    store->path, store->seal.version, format->version);
    return true;
}

static Store *open_file(const char *path, const StoreFormat *format, const uint64_t *known, Error *error) {
    Store *store = allocate(path);
    store->failed =
        !seal_check(&store->seal, path, known, &store->error) || !check_format(store, format, &store->error);
    if (!store->failed) {
        const hid_t access = access_properties();
        store->file = store_track(store, H5Fopen(path, H5F_ACC_RDONLY, access), "the HDF5 header");
        H5Pclose(access);
    }
    return checked(store, error);
}

Store *store_open(const char *path, const StoreFormat *format, Error *error) {
    return open_file(path, format, NULL, error);
}

Store *store_reopen(const char *path, const StoreFormat *format, uint64_t checksum, Error *error) {
    return open_file(path, format, &checksum, error);
}

/* A full disk may show only when a dataset or the file is closed. */
static void close_handles(Store *store) {
    for (size_t i = 0; i < store->datasets.count; i++)
        if (store->datasets.items[i] >= 0)
            store_track(store, H5Dclose(store->datasets.items[i]), "/");
    store->datasets.count = 0;
    if (store->file >= 0 && store->draft != NULL)
        store_track(store, H5Fflush(store->file, H5F_SCOPE_LOCAL), "/");
    if (store->file >= 0)
        store_track(store, H5Fclose(store->file), "/");
    store->file = H5I_INVALID_HID;
}

const char *store_end_layout(Store *store, int64_t *file_size, Error *error) {
    struct stat status;
    close_handles(store);
    if (!store_check(store, error) ||
        (stat(store->draft, &status) != 0 && !FAIL_FILE(error, "write", store->path)))
        return NULL;
    *file_size = store->seal.size = status.st_size;
    return store->draft;
}

bool store_publish_parts(Store *store, const uint64_t *hashes, Error *error) {
    if (!seal_write(&store->seal, hashes, store->draft, store->path, error) ||
        !file_publish(store->draft, store->path, error))
        return false;
    free(store->draft);
    store->draft = NULL;
    return true;
}

bool store_publish(Store *store, Error *error) {
    int64_t size = 0;
    return store_end_layout(store, &size, error) != NULL && store_publish_parts(store, NULL, error);
}

void store_close(Store *store) {
    if (store == NULL)
        return;
    close_handles(store);
    if (store->draft != NULL)
        unlink(store->draft);
    inflater_destroy(store->inflater);
    VECTOR_FREE(store->datasets);
    dict_free(&store->names);
    free(store->draft);
    free(store->path);
    free(store);
}

bool store_is(const Store *store, const StoreFormat *format) {
    return strcmp(store->seal.format, format->name) == 0;
}

int store_version(const Store *store) {
    return store->seal.version;
}

uint64_t store_checksum(const Store *store) {
    return store->seal.checksum;
}
