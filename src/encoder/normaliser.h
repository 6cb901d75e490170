/* The "normalizer" of tokenizer.json. A teacher must see text as it did in training, so this follows
 * the tokenizers library and shares nothing with retag's own normalisation. */
#ifndef RETAG_ENCODER_NORMALISER_H
#define RETAG_ENCODER_NORMALISER_H

#include "encoder/charsmap.h"
#include "encoder/hub.h"

enum { NORMALISER_STEPS = 16 };

typedef void NormaliserStep(const Charsmap *map, const Glyph *glyphs, size_t count, GlyphVector *out);

/* All zeros changes nothing. */
typedef struct {
    NormaliserStep *steps[NORMALISER_STEPS];
    int step_count;
    Charsmap map;
    GlyphVector stages[2];
} SubwordNormaliser;

/* Appends the steps of `json`. `overrides` is tokenizer_config.json, whose word on case, accents and
 * Chinese is the last. */
bool normaliser_load(SubwordNormaliser *normaliser, const Json *json, const Json *overrides, const char *path,
                     Error *error);
void normaliser_add_lower_case(SubwordNormaliser *normaliser);
void normaliser_free(SubwordNormaliser *normaliser);

/* The result lasts until the next call. */
const GlyphVector *normaliser_run(SubwordNormaliser *normaliser, const Glyph *glyphs, size_t count);

bool glyph_is_space(Glyph glyph); /* Unicode's White_Space */

#endif
