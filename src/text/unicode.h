/* The character properties that tokens and rules agree on. */
#ifndef RETAG_TEXT_UNICODE_H
#define RETAG_TEXT_UNICODE_H

#include "base/utf8.h"

typedef enum {
    CHARACTER_OTHER,    /* spaces, punctuation, symbols */
    CHARACTER_WORD,     /* letters, digits and the underscore */
    CHARACTER_MARK,     /* belongs to the character before it */
    CHARACTER_UNSPACED, /* a letter of a script written without spaces */
} CharacterClass;

CharacterClass unicode_class_wide(int32_t code);

static inline CharacterClass unicode_class(int32_t code) {
    if (code >= 0x80)
        return unicode_class_wide(code);
    const char c = (char)code;
    return ascii_is_letter(c) || ascii_is_digit(c) || c == '_' ? CHARACTER_WORD : CHARACTER_OTHER;
}

/* The meaning of \b between two characters; 0 stands for an end of the text. */
bool unicode_is_boundary(int32_t before, int32_t after);
bool unicode_is_digit(int32_t code);
bool unicode_is_space(int32_t code);
bool unicode_is_blank(int32_t code); /* white space, a control or an invisible format character */

/* One code point for all the cases of a letter, dotted and dotless i included. */
int32_t unicode_fold(int32_t code);

#endif
