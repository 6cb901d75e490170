/* The folder X.h5.d, which holds what was made from the result X.h5 and is published with it. */
#ifndef RETAG_JOB_OUTPUTS_H
#define RETAG_JOB_OUTPUTS_H

#include "base/str.h"

char *outputs_folder(const char *result); /* the caller frees it */
bool outputs_exist(const char *result);

/* Creates the folder if need be, as open to other users as the one that it lies in. */
bool outputs_create(const char *result, Error *error);

/* Starting empties it, but for the work that a restart continues. Until it is finished, the check fails. */
bool outputs_start(const char *result, Error *error);
bool outputs_finish(const char *result, Error *error);
bool outputs_check(const char *result, Error *error);

void outputs_remove(const char *result); /* as far as it may */

#endif
