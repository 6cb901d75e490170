/* Turns a record of named fields into a row. */
#ifndef RETAG_READ_RECORD_H
#define RETAG_READ_RECORD_H

#include "read/fields.h"
#include "read/format.h"

/* Sets reader->left_out if the row is not wanted. */
void record_to_row(Reader *reader, const Json *record, const Roles *roles);

/* The same for a record of a document. */
void record_take(Reader *reader, const Record *record);

/* Notes a sign that the options do not fit the file. The first one stands. */
void reader_note_miss(Reader *reader, int64_t line, const Error *miss);

#endif
