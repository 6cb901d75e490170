/* From the files, folders and patterns on a command line to the files to read. An input's path may be
 * `-`, for standard input, and may end in #PART, for one list of a JSON document. */
#ifndef RETAG_READ_INPUTS_H
#define RETAG_READ_INPUTS_H

#include <sys/stat.h>

#include "base/arena.h"

#define INTENT_SUFFIXES ".intent .intents .label .labels" /* of the file beside a CoNLL file */
#define OUTPUTS_SUFFIX ".d" /* X.h5.d is the folder of what retag made from the result X.h5 */

/* Appends NUL-terminated paths: in the order of `names`, and bytewise within each. A folder gives every
 * file below it that may be data; one with a seq.in gives only that. */
bool inputs_expand(const StrVector *names, Arena *arena, StrVector *paths, Error *error);

/* The same, but a folder may hold none. */
bool inputs_expand_any(const StrVector *names, Arena *arena, StrVector *paths, Error *error);

/* As open(2), for reading, and stat(2). */
int input_open(const char *path);
int input_stat(const char *path, struct stat *status);

Str input_part(const char *path);      /* after the #, or empty */
char *input_file(const char *path);    /* before it; the caller frees it */
Str input_bare_name(const char *path); /* without folder, part, .gz or .zst */
bool input_is_standard(const char *path);
bool name_has_suffix(Str name, Str suffix); /* in any case */

/* Standard input is read from a copy, as a file is. The copy has no name, so it goes with the process however
 * that ends. */
bool input_has_copy(void);
bool input_start_copy(Error *error);
bool input_read_standard(Buffer *piece, Error *error); /* replaces it by the next piece; empty at the end */
bool input_extend_copy(Str piece, Error *error);

#endif
