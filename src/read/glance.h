/* How a file is understood, going by its start. */
#ifndef RETAG_READ_GLANCE_H
#define RETAG_READ_GLANCE_H

#include "read/fields.h"
#include "read/reader.h"

enum { GLANCE_ROWS = 1000 };

typedef struct {
    Str format, shape, encoding; /* each may be empty */
    Str start;                   /* the first lines, if it is text that is not understood */
    Buffer roles[ROLE_COUNT];    /* the column behind each; empty for none */
    Batch rows, examples;        /* as annotate and as train read them */
    bool is_whole;
    Buffer notes; /* lines for notes_log */
    Error error;  /* STATUS_OK if it is understood */
    Arena arena;
} Glance;

void glance_take(Glance *glance, const char *path, const ReadOptions *options);
void glance_free(Glance *glance);

#endif
