/* A result's rows as text. */
#ifndef RETAG_REPORT_EXPORT_H
#define RETAG_REPORT_EXPORT_H

#include "store/result.h"
#include "text/text.h"

/* Working memory for the writers. */
typedef struct {
    const ResultHeader *header;
    Buffer out; /* writers append to it */
    Buffer cell;
    Text text;
} Exporter;

typedef struct {
    const char *name;
    const char *preamble;
    void (*write)(Exporter *exporter, const ResultRow *row);
} ExportFormat;

const ExportFormat *export_format(const char *name, Error *error); /* NULL on failure */

/* `path` names the destination in messages. */
bool export_result(Result *result, const ExportFormat *format, int descriptor, const char *path,
                   Error *error);

/* Quoted and guarded as in the csv format, and followed by `end`. */
void export_add_csv_cell(Buffer *out, Str text, char end);

#endif
