/* What a teacher's tokeniser works on. */
#ifndef RETAG_ENCODER_GLYPH_H
#define RETAG_ENCODER_GLYPH_H

#include <stdint.h>

#include "base/str.h"

typedef int32_t Glyph; /* a code point, at some stage of normalisation */
typedef VECTOR(Glyph) GlyphVector;

#endif
