/* A result's rows as text. docs/exports.md describes the formats. */
#ifndef RETAG_WRITE_EXPORT_H
#define RETAG_WRITE_EXPORT_H

#include "read/dataset.h"
#include "store/result.h"
#include "text/text.h"

/* A row is written if it passes every filter. Of a list, any name may fit; an empty one passes all. */
typedef struct {
    const StrVector *intents, *slots, *statuses;
    double least_confidence, most_confidence;
} ExportFilter;

typedef struct {
    const char *format;
    ExportFilter filter;
    bool without_mark;    /* CSV starts with no byte-order mark */
    const Examples *gold; /* for CoNLL: their tags go before the predicted ones. May be NULL */
} ExportOptions;

bool export_check_format(const char *name, Error *error);

/* `path` names the destination in messages. */
bool export_result(Result *result, const ExportOptions *options, int descriptor, const char *path,
                   Error *error);

/* Quoted and guarded as in the csv format, and followed by `end`. */
void export_add_csv_cell(Buffer *out, Str text, char end);

#endif
