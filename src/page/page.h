/* One HTML page that needs nothing else. It carries its facts as JSON, and the script in assets/ draws
 * them, putting every string in as a text node. */
#ifndef RETAG_PAGE_PAGE_H
#define RETAG_PAGE_PAGE_H

#include "page/sources.h"

/* Appends under 5 MB, whatever the input. */
bool page_write(Buffer *out, const Page *page, Error *error);

/* The files of assets/, which the build puts into the program. */
extern const char PAGE_STYLE[], PAGE_SCRIPT[];

#endif
