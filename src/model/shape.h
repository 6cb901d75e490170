/* A word's shape, in which digits become 0 and all other bytes a. Saved models depend on the spelling. */
#ifndef RETAG_MODEL_SHAPE_H
#define RETAG_MODEL_SHAPE_H

#include "base/str.h"

enum { SHAPE_BYTES = 12 };

/* Once the shape has `verbatim` bytes, at least one, a run of a is not made longer: abcd12 is a00 with 1,
 * and aaa00 with 3. */
static inline Str word_shape(Str word, size_t verbatim, char shape[SHAPE_BYTES]) {
    size_t size = 0;
    for (size_t i = 0; i < word.size && size < SHAPE_BYTES; i++) {
        const char kind = ascii_is_digit(word.data[i]) ? '0' : 'a';
        if (kind == '0' || size < verbatim || shape[size - 1] != kind)
            shape[size++] = kind;
    }
    return (Str){shape, size};
}

#endif
