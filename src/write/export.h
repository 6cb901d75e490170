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

bool export_result(Result *result, const ExportOptions *options, Sink *sink, Error *error);

#endif
