/* The intent and the slots of a record, as annotation tools and published corpora write them. */
#ifndef RETAG_READ_LABELS_H
#define RETAG_READ_LABELS_H

#include "read/fields.h"
#include "read/format.h"

/* Prodigy keeps the examples that were rejected or ignored. */
bool labels_were_declined(const Json *record);

/* For the row whose text is set. May reject it. */
void labels_read(Reader *reader, const Json *record, const Roles *roles);

#endif
