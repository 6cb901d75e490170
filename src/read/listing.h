/* What is done with a list of input files, once folders and patterns are expanded. */
#ifndef RETAG_READ_LISTING_H
#define RETAG_READ_LISTING_H

#include "base/arena.h"

/* Takes out the files that `excluded` names, as files, folders or patterns. Those need not exist. */
void listing_exclude(StrVector *paths, const StrVector *excluded);

/* Warns once if captions lie beside another transcript of the same name, as Whisper leaves them. */
void listing_warn_of_twins(const StrVector *paths);

#endif
