/* Label Studio's full JSON. Its short forms are plain records, which labels.c reads. */
#ifndef RETAG_READ_LABEL_STUDIO_H
#define RETAG_READ_LABEL_STUDIO_H

#include "read/origin.h"

bool label_studio_add_records(const Origin *origin); /* false if the document is no task or annotation */

/* The last names of the paths that were chosen through a taxonomy. */
const Json *label_studio_leaves(Arena *arena, const Json *paths);

#endif
