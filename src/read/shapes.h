/* JSON documents as particular tools write them. */
#ifndef RETAG_READ_SHAPES_H
#define RETAG_READ_SHAPES_H

#include "read/origin.h"

/* Adds the records of a document that a known tool wrote, and returns the tool's name; or NULL. */
const char *shapes_add_records(const Origin *origin);

#endif
