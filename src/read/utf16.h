/* Offsets that count UTF-16 units, as JavaScript, Java and .NET do: an emoji is two. */
#ifndef RETAG_READ_UTF16_H
#define RETAG_READ_UTF16_H

#include "read/format.h"

/* Makes code points of the offsets in reader->spans, which came from `list`, if `record` declares such units,
 * or if only in those does every span hold whole words. Spans that quote their words are left alone. */
void utf16_recount_spans(Reader *reader, const Json *record, const Json *list);

#endif
