/* What the turns before have asked for. It goes by words alone, so speakers need no known names, and a caller
 * who stops after "my pin is" has asked for the next turn. */
#ifndef RETAG_MASK_QUESTION_H
#define RETAG_MASK_QUESTION_H

#include "mask/signs.h"

/* All zeros is none. */
typedef struct {
    uint32_t signs;   /* SIGN_SECRET, SIGN_BIRTH and their like */
    int age;          /* the turns since, without mere acknowledgements */
    bool is_answered; /* it still stands, for corrections and read-backs */
} Question;

static inline bool question_asks(const Question *question, uint32_t signs) {
    return (question->signs & signs) != 0;
}

static inline bool question_awaits(const Question *question, uint32_t signs) {
    return question_asks(question, signs) && !question->is_answered;
}

/* Moves past a turn. `last_secret` is the last token that was masked in it, or NONE. */
void question_advance(Question *question, const Signs *signs, int last_secret);

/* The tokens of a password or the like, which the turn names or was asked for. May be empty. */
Range question_find_phrase(const Question *question, const Signs *signs, int from);

#endif
