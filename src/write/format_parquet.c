/* Parquet, with lists and structs as such. Arrow writes only to a file, so a pipe gets a copy of one. */
#include <unistd.h>

#include "base/file.h"
#include "base/spill.h"
#include "write/format.h"

typedef struct {
    int descriptor;
    ParquetWriter *file;
} ParquetOutput;

static bool blame(const Writer *writer, Error *error) {
    return FAIL_WITHIN(error, "cannot write %s: ", writer->sink->path);
}

static bool start(Writer *writer, Error *error) {
    ParquetOutput *output = writer->state = NEW(ParquetOutput);
    output->descriptor = writer->sink->is_new_file ? writer->sink->descriptor : spill_open_file(error);
    return output->descriptor >= 0 &&
           ((output->file = parquet_writer_open(output->descriptor, &writer->layout.table, error)) != NULL ||
            blame(writer, error));
}

static bool write_row(Writer *writer, const Batch *batch, int row, Error *error) {
    const ParquetOutput *output = writer->state;
    return parquet_write_row(output->file, layout_cells(&writer->layout, batch, row, &writer->arena),
                             error) ||
           blame(writer, error);
}

static bool copy_to_sink(int descriptor, Sink *sink, Error *error) {
    char piece[64 << 10];
    ssize_t got = 0;
    while ((got = read(descriptor, piece, sizeof piece)) > 0)
        if (!sink_write(sink, (Str){piece, (size_t)got}, false, error))
            return false;
    return got == 0 || FAIL_FILE(error, "read", "a temporary file");
}

static bool finish(Writer *writer, bool whole, Error *error) {
    ParquetOutput *output = writer->state;
    bool ok = output->file != NULL && parquet_writer_close(output->file, whole, error);
    if (whole && !ok)
        blame(writer, error);
    if (!writer->sink->is_new_file && output->descriptor >= 0) {
        ok = ok && copy_to_sink(output->descriptor, writer->sink, error);
        close(output->descriptor);
    }
    free(output);
    return ok;
}

const WriteFormat WRITE_PARQUET = {.name = "parquet",
                                   .suffixes = ".parquet .parq .pq",
                                   .is_typed = true,
                                   .compresses_itself = true,
                                   .is_available = parquet_is_available,
                                   .start = start,
                                   .write = write_row,
                                   .finish = finish};
