/* Small files that people edit: rules, lists, job files and presets. */
#ifndef RETAG_BASE_DOCUMENT_H
#define RETAG_BASE_DOCUMENT_H

#include "base/str.h"

/* Appends the file's text as UTF-8 with \n line ends and no byte-order mark. A no-break space, which comes
 * with text copied from a web page, becomes a plain one. The file may be saved as UTF-8,
 * UTF-16, UTF-32 or, with a warning, Windows-1252. `path` names the file in messages. */
bool document_decode(Str bytes, const char *path, Buffer *text, Error *error);

#endif
