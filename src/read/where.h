/* --where: selecting records by their columns. Of several COLUMN=VALUE on one column any may hold; all
 * other conditions must. Values are compared without regard to case or to spaces at the ends. */
#ifndef RETAG_READ_WHERE_H
#define RETAG_READ_WHERE_H

#include "read/format.h"

bool where_check(const ReadOptions *options, Error *error);

/* Also notes in reader->fit which columns the record has. */
bool where_selects(Reader *reader, const Json *record);

/* The column of the first condition that no record so far has had; or empty. */
Str where_missing_column(const Reader *reader);

/* Appends a warning, as a line, if values that were left out may have been meant, or no row was selected. */
void where_review(const Reader *reader, Buffer *notes);

#endif
