/* Chooses an export's format and compression. */
#ifndef RETAG_WRITE_CHOICE_H
#define RETAG_WRITE_CHOICE_H

#include "write/format.h"

typedef struct {
    const WriteFormat *format;
    Compression compression;
} ExportChoice;

/* The format is the one that `name` gives, else that of the suffix of `path`, else `usual`. `name` and `path`
 * may be NULL. Fails for a suffix that promises what retag cannot write. */
bool export_choose(ExportChoice *choice, const char *name, const char *path, const WriteFormat *usual,
                   Error *error);

#endif
