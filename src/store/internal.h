/* Private to this module. */
#ifndef RETAG_STORE_INTERNAL_H
#define RETAG_STORE_INTERNAL_H

#include <hdf5.h>

#include "store/store.h"

/* The first bytes of a file are HDF5's user block, which holds the seal as a line of text. */
enum { SEAL_BYTES = 512, CHUNK_BYTES = 1 << 19 };

typedef struct {
    char format[32];
    int version;
    int64_t size;
    uint64_t checksum; /* of everything after the user block */
    bool in_parts;     /* it is the hash of the hashes of the parts */
} Seal;

/* `path` is the name for messages. Fills in the checksum: from the hash of each part, or without those by
 * reading the file as one. */
bool seal_write(Seal *seal, const uint64_t *parts, const char *draft, const char *path, Error *error);

/* With `known`, the content is taken to have that checksum, and is not read. */
bool seal_check(Seal *seal, const char *path, const uint64_t *known, Error *error);

void driver_choose(hid_t access); /* for a file that is to be created */

/* Makes room for a compressed chunk, and returns its offset in the file, or NONE. */
int64_t driver_leave_hole(hid_t dataset, hsize_t first, size_t size);

typedef struct Inflater Inflater;

void inflater_destroy(Inflater *inflater);

struct Store {
    char *path;
    char *draft; /* NULL when reading, or once published */
    hid_t file;
    Seal seal;
    Dict names;             /* of the datasets that are open */
    VECTOR(hid_t) datasets; /* by name */
    Inflater *inflater;     /* made at the first store_get_column */
    bool failed;
    Error error;
};

/* Passes on the result of an HDF5 call about `name`, noting a failure. */
hid_t store_track(Store *store, hid_t result, const char *name);

hid_t store_find_dataset(Store *store, const char *name); /* it stays open; negative on failure */

#endif
