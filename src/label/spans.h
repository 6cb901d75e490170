/* From a valid sequence of slot tags to spans of the original text. */
#ifndef RETAG_LABEL_SPANS_H
#define RETAG_LABEL_SPANS_H

#include "model/features.h"

/* Sets the spans of `labels`, in `arena`. */
void spans_of_sentence(Labels *labels, const int *tags, const Features *features, const Dict *slots,
                       Arena *arena);

#endif
