/* Turns the cells of Arrow's arrays into JSON values. docs/formats.md says what becomes of each type. */
#ifndef RETAG_PARQUET_DECODER_H
#define RETAG_PARQUET_DECODER_H

#include "parquet/library.h"

typedef struct CellDecoder CellDecoder;

/* Borrows the schema. NULL if it has a type that cannot be read. */
CellDecoder *cell_decoder_create(const struct ArrowSchema *schema, Error *error);
void cell_decoder_destroy(CellDecoder *decoder);

/* The value borrows from the schema and the array. */
Json *cell_decode(const CellDecoder *decoder, const struct ArrowArray *array, int64_t row, Arena *arena);

#endif
