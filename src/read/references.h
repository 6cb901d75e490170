/* HTML's character references, which WebVTT shares. */
#ifndef RETAG_READ_REFERENCES_H
#define RETAG_READ_REFERENCES_H

#include "base/str.h"

/* Appends the text with each &#number; replaced, and each &name; of a Latin letter or of punctuation. */
void references_decode(Buffer *out, Str text);

#endif
