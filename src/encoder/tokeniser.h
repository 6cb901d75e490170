/* A teacher's tokenizer.json. Added tokens such as [SEP] are found first, where a text spells them out.
 * What lies between them is normalised, split into words, and cut into subwords. */
#ifndef RETAG_ENCODER_TOKENISER_H
#define RETAG_ENCODER_TOKENISER_H

#include "encoder/normaliser.h"
#include "encoder/segmenter.h"

typedef struct {
    int id;
    GlyphVector spelling;
    bool takes_left, takes_right; /* the white space on that side is part of it */
} AddedSubword;

typedef VECTOR(AddedSubword) AddedSubwordVector;

typedef struct {
    int limit;                          /* subwords a text, with the two marks; at least 2 */
    int opening, closing;               /* the marks' ids */
    AddedSubwordVector raw, normalised; /* by the form of the text that they are looked for in */
    SubwordNormaliser casing;           /* what sentence-transformers does before the tokenizer sees a text */
    SubwordNormaliser normaliser;
    bool splits_at_spaces, splits_at_punctuation;
    int32_t word_mark; /* stands for a space and starts each word, as U+2581 does; or 0 */
    SubwordSegmenter segmenter;
    GlyphVector text, word;
} SubwordTokeniser;

/* The limit is at most `longest`, and every id is below `id_count`. The caller frees the tokeniser, even
 * after a failure. */
bool tokeniser_load(SubwordTokeniser *tokeniser, HubFolder *folder, Str module, int longest, int id_count,
                    Error *error);
void tokeniser_free(SubwordTokeniser *tokeniser);

/* Appends ids: the opening mark, as many of the text's subwords as the limit allows, and the closing mark. */
void tokeniser_run(SubwordTokeniser *tokeniser, Str text, IntVector *out);

/* Replaces the glyphs with the text's. */
void glyphs_decode(GlyphVector *glyphs, Str text);

#endif
