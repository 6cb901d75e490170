/* Rows as CoNLL: a token a line, and a blank line after each row. */
#ifndef RETAG_WRITE_CONLL_H
#define RETAG_WRITE_CONLL_H

#include "read/dataset.h"
#include "store/result.h"
#include "text/text.h"

/* All zeros is a writer without gold tags. */
typedef struct {
    Text text;
    SpanVector predicted;
    const Examples *gold;
    Dict gold_texts;
    IntVector first, next; /* by text, its first unused example; by example, the next with its text */
    int64_t paired, unpaired;
} ConllWriter;

/* From then on each line is `token gold predicted`, with no comments, as conlleval wants. A row is paired
 * with the first unused example that has its text, and left out if there is none. */
void conll_writer_set_gold(ConllWriter *writer, const Examples *gold);

void conll_writer_add(ConllWriter *writer, Buffer *out, const ResultHeader *header, const ResultRow *row,
                      Str id);
void conll_writer_free(ConllWriter *writer);

#endif
