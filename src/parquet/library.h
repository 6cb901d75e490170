/* What the sources that use Arrow share. They pass data through Arrow's C data interface, which is the same
 * in every release, and need only a few calls of its GLib library. */
#ifndef RETAG_PARQUET_LIBRARY_H
#define RETAG_PARQUET_LIBRARY_H

#include "parquet/parquet.h"

/* These come second, since GLib defines MIN and MAX anew. */
#include <arrow/c/abi.h>
#include <parquet-glib/parquet-glib.h>

/* Frees the library's failure, if there is one, and then gives false. */
static inline bool library_check(GError *failure, Error *error) {
    if (failure == NULL)
        return true;
    const char *tags_end = strstr(failure->message, "]: "); /* they name the library's own functions */
    const Str cause = str_from(tags_end != NULL ? tags_end + 3 : failure->message);
    error_set(error, STATUS_FAILED, "Arrow says \"%.*s\"", (int)str_find(cause, '\n'), cause.data);
    g_error_free(failure);
    return false;
}

static inline void library_release(void *object) {
    if (object != NULL)
        g_object_unref(object);
}

#endif
