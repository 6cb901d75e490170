/* The ways in which files write slots. Each adds to reader->spans, or rejects the row. */
#ifndef RETAG_CORPUS_SPANS_H
#define RETAG_CORPUS_SPANS_H

#include "corpus/format.h"
#include "corpus/json.h"

/* One tag for each space-separated word of row->text: BIO, BIOES or bare labels. Chunks are those
 * of conlleval, where I- after O or after another label starts one. */
void spans_from_tags(Reader *reader, Row *row, Str tags);

/* [words](label) in row->text, which loses the markup. */
void spans_from_markup(Reader *reader, Row *row);

/* A list of objects with a label, a start and an end. */
void spans_from_json(Reader *reader, Row *row, const Json *list);

/* Checks the labels, trims and orders the spans, and hands them to the row. */
void spans_finish(Reader *reader, Row *row);

#endif
