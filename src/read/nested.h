/* Finds the records in a JSON or YAML value. */
#ifndef RETAG_READ_NESTED_H
#define RETAG_READ_NESTED_H

#include "read/format.h"

/* Adds to reader->records: the value itself if it has a text, else the items of the one list inside it
 * that has. `line` is where the parsed text starts. If it has no such list, or several, this adds a
 * rejected record, notes the miss and returns false. */
bool nested_add_records(Reader *reader, const Json *value, int64_t line);

/* Adds the records of a document that a known tool wrote; false if it is not one. */
bool shapes_add_records(Reader *reader, const Json *document, int64_t line);

#endif
