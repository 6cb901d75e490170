/* A result's rows in another format. docs/exports.md describes the formats. */
#ifndef RETAG_WRITE_EXPORT_H
#define RETAG_WRITE_EXPORT_H

#include "store/result.h"
#include "write/filter.h"
#include "write/format.h"

typedef struct {
    const WriteFormat *format;
    ResultTable table;
    ExportFilter filter;
    WriteOptions write;
} ExportOptions;

const WriteFormat *export_find_format(const char *name, Error *error); /* NULL on failure */

/* `path` names the destination in messages. */
bool export_result(Result *result, const ExportOptions *options, int descriptor, const char *path,
                   Error *error);

#endif
