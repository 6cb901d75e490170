/* SentencePiece's precompiled normaliser: a double-array trie from UTF-8 to replacement strings. */
#ifndef RETAG_ENCODER_CHARSMAP_H
#define RETAG_ENCODER_CHARSMAP_H

#include "encoder/glyph.h"

/* The size of the trie in 4 bytes, its 32-bit units, then the replacements, each ended by NUL. */
typedef struct {
    Buffer bytes;
    size_t unit_count;
} Charsmap;

bool charsmap_decode(Charsmap *map, Str base64); /* false if it is malformed; the caller frees `bytes` */
void charsmap_apply(const Charsmap *map, const Glyph *glyphs, size_t count, GlyphVector *out);

#endif
