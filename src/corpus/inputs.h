/* From the files, folders and patterns on a command line to the files to read. */
#ifndef RETAG_CORPUS_INPUTS_H
#define RETAG_CORPUS_INPUTS_H

#include "base/arena.h"

/* Appends NUL-terminated paths: in the order of `names`, and bytewise within each. A folder gives
 * every file below it but hidden ones and HDF5 files; one with a seq.in gives only that. */
bool inputs_expand(const StrVector *names, Arena *arena, StrVector *paths, Error *error);

#endif
