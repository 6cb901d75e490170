/* The HDF5 file driver that drafts are written through. It differs from the library's own in one thing: it
 * can leave a chunk's place empty, for another rank to fill. */
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "store/internal.h"

typedef struct {
    H5FD_t common;
    int descriptor;
    haddr_t allocated, written; /* where each ends */
} DriverFile;

/* Stands for a chunk's bytes, which are at most a little over its values'. Its pages are never touched. */
static char hole[2 * CHUNK_BYTES];
static haddr_t hole_address;

static H5FD_t *open_draft(const char *name, unsigned flags, hid_t access, haddr_t limit) {
    (void)flags;
    (void)access;
    (void)limit;
    const int descriptor = open(name, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return NULL;
    DriverFile *file = NEW(DriverFile);
    file->descriptor = descriptor;
    return &file->common;
}

static herr_t close_draft(H5FD_t *file) {
    const int result = close(((DriverFile *)file)->descriptor);
    free(file);
    return result;
}

static herr_t list_features(const H5FD_t *file, unsigned long *features) {
    (void)file;
    *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_ACCUMULATE_METADATA | H5FD_FEAT_AGGREGATE_SMALLDATA;
    return 0;
}

static haddr_t get_allocated(const H5FD_t *file, H5FD_mem_t kind) {
    (void)kind;
    return ((const DriverFile *)file)->allocated;
}

static herr_t set_allocated(H5FD_t *file, H5FD_mem_t kind, haddr_t end) {
    (void)kind;
    ((DriverFile *)file)->allocated = end;
    return 0;
}

static haddr_t get_written(const H5FD_t *file, H5FD_mem_t kind) {
    (void)kind;
    return ((const DriverFile *)file)->written;
}

static herr_t read_bytes(H5FD_t *common, H5FD_mem_t kind, hid_t transfer, haddr_t at, size_t size,
                         void *bytes) {
    (void)kind;
    (void)transfer;
    const DriverFile *file = (const DriverFile *)common;
    const size_t present = at < file->written ? MIN(size, file->written - at) : 0;
    Error unused;
    memset(bytes, 0, size);
    return file_read_at(file->descriptor, bytes, present, (int64_t)at, "", &unused) ? 0 : -1;
}

static herr_t write_bytes(H5FD_t *common, H5FD_mem_t kind, hid_t transfer, haddr_t at, size_t size,
                          const void *bytes) {
    (void)kind;
    (void)transfer;
    if (bytes == hole) {
        hole_address = at;
        return 0;
    }
    DriverFile *file = (DriverFile *)common;
    Error unused;
    file->written = MAX(file->written, at + size);
    return file_write_at(file->descriptor, (Str){bytes, size}, (int64_t)at, "", &unused) ? 0 : -1;
}

static herr_t fit_size(H5FD_t *common, hid_t transfer, hbool_t closing) {
    (void)transfer;
    (void)closing;
    DriverFile *file = (DriverFile *)common;
    file->written = file->allocated;
    return ftruncate(file->descriptor, (off_t)file->allocated);
}

static const H5FD_class_t DRIVER = {
#ifdef H5FD_CLASS_VERSION
    .version = H5FD_CLASS_VERSION,
    .value = H5_VFD_RESERVED, /* for private use: it is not recorded in the file */
#endif
    .name = "retag",
    .maxaddr = INT64_MAX,
    .fc_degree = H5F_CLOSE_WEAK,
    .open = open_draft,
    .close = close_draft,
    .query = list_features,
    .get_eoa = get_allocated,
    .set_eoa = set_allocated,
    .get_eof = get_written,
    .read = read_bytes,
    .write = write_bytes,
    .truncate = fit_size,
    .fl_map = H5FD_FLMAP_DICHOTOMY,
};

void driver_choose(hid_t access) {
    static hid_t driver = H5I_INVALID_HID;
    if (driver < 0)
        driver = H5FDregister(&DRIVER);
    H5Pset_driver(access, driver, NULL);
}

int64_t driver_leave_hole(hid_t dataset, hsize_t first, size_t size) {
    hole_address = HADDR_UNDEF;
    return H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, &first, size, hole) >= 0 && hole_address != HADDR_UNDEF
               ? (int64_t)hole_address
               : NONE;
}
