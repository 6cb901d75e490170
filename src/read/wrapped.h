/* Transcripts inside a document that adds its own fields, or that holds several. */
#ifndef RETAG_READ_WRAPPED_H
#define RETAG_READ_WRAPPED_H

#include "read/origin.h"

/* Adds the turns of each. Returns the first one's recogniser, or NULL if the document holds none. */
const char *wrapped_add_records(const Origin *origin);

#endif
