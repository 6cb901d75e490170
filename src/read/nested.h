/* Finds the records in a JSON or YAML value. */
#ifndef RETAG_READ_NESTED_H
#define RETAG_READ_NESTED_H

#include "read/origin.h"

/* Adds to reader->records: those of a known shape, else the document itself if it has a text, else the items
 * of the one list inside it that has. If it has no such list, or several, this adds a rejected record, notes
 * the miss and returns false. */
bool nested_add_records(const Origin *origin);

/* Of a file that is a list, by its first items: whether they are the turns of one call. */
bool nested_are_turns(const Json *items);

#endif
