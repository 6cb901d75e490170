/* retag's HDF5 files. schemas/ gives their layouts.
 *
 * A file is written under a draft name, sealed with a checksum of all its bytes, and renamed into
 * place. Opening checks the seal before HDF5 reads anything. A store remembers its first failure and
 * ignores later calls, so a run of puts or gets needs one check at its end. */
#ifndef RETAG_STORE_STORE_H
#define RETAG_STORE_STORE_H

#include "batch/columns.h"

typedef struct Store Store;

typedef struct {
    const char *name; /* its `format` attribute is "retag-" and this */
    int version;      /* the newest, which is the one written */
} StoreFormat;

/* Both return NULL on failure. With a NULL format, any of retag's files opens. */
Store *store_create(const char *path, const StoreFormat *format, Error *error);
Store *store_open(const char *path, const StoreFormat *format, Error *error);

/* Opens a file that another rank has opened, and so checked, without reading all of it again. */
Store *store_reopen(const char *path, const StoreFormat *format, uint64_t checksum, Error *error);

bool store_publish(Store *store, Error *error);
void store_close(Store *store); /* removes a draft that was not published */

bool store_check(const Store *store, Error *error);
void store_reject(Store *store, const char *name); /* the caller found that object invalid */

bool store_is(const Store *store, const StoreFormat *format);
int store_version(const Store *store);
uint64_t store_checksum(const Store *store); /* of a file that is open or published */

/* Attributes of the root group. */
void store_put_text(Store *store, const char *name, Str text);
void store_put_integer(Store *store, const char *name, int64_t value);
Str store_get_text(Store *store, const char *name, Arena *arena);
int64_t store_get_integer(Store *store, const char *name);

/* Datasets. Groups are made as needed. `columns` is 0 for one dimension. */
void store_put_array(Store *store, const char *name, ItemType type, const void *values, int64_t rows,
                     int64_t columns);
void store_put_strings(Store *store, const char *name, const StrVector *strings);
int64_t store_length(Store *store, const char *name); /* in values */
bool store_has_type(Store *store, const char *name, ItemType type);
void store_get_array(Store *store, const char *name, ItemType type, void *values,
                     int64_t count); /* all of it */
void store_get_slice(Store *store, const char *name, ItemType type, void *values, int64_t first,
                     int64_t count);
void store_get_strings(Store *store, const char *name, StrVector *strings, Arena *arena);
void store_get_dict(Store *store, const char *name, Dict *dict);

/* A long, compressed dataset. Any rank can prepare its chunks, with a Compressor. The store only leaves room
 * for each, and says at what offset in the file. */
int64_t store_chunk_length(ItemType type, int64_t length);
void store_put_column(Store *store, const char *name, ItemType type, int64_t length);
int64_t store_reserve_chunk(Store *store, const char *name, int64_t first, size_t size);

/* A file is hashed in parts, each ending at a multiple of STORE_PART_BYTES, so that ranks can share the work.
 * Once the layout has ended, they fill in the chunks of the draft, and hash and flush its parts. */
enum { STORE_PART_BYTES = 4 << 20 };

typedef struct {
    int64_t offset;
    size_t size;
} StorePart;

int64_t store_count_parts(int64_t file_size);
StorePart store_part(int64_t file_size, int64_t number);
uint64_t store_hash_part(Str bytes);

const char *store_end_layout(Store *store, int64_t *file_size, Error *error); /* the draft's path, or NULL */
bool store_publish_parts(Store *store, const uint64_t *hashes, Error *error);

/* As store_get_slice, and quicker when the slices come in order. */
void store_get_column(Store *store, const char *name, ItemType type, void *values, int64_t first,
                      int64_t count);

typedef struct Compressor Compressor;

Compressor *compressor_create(void);
void compressor_destroy(Compressor *compressor);

/* `values` is a whole chunk, the last one padded. The result lasts until the next call. */
Str compressor_run(Compressor *compressor, Str values, ItemType type);

#endif
