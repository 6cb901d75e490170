/* A recogniser's transcript as one call, whose turns all have the same names for call, speaker and times. */
#ifndef RETAG_READ_TRANSCRIPTS_H
#define RETAG_READ_TRANSCRIPTS_H

#include "read/origin.h"

/* Adds a record for each turn. Returns the recogniser's name, or NULL if no known one wrote the document. */
const char *transcript_add_records(const Origin *origin);

#endif
