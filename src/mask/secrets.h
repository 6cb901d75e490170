/* What has been masked in a call, so that it is known when it comes again. */
#ifndef RETAG_MASK_SECRETS_H
#define RETAG_MASK_SECRETS_H

#include "mask/figures.h"

/* All zeros is empty. */
typedef struct {
    Dict numbers; /* the symbols of whole figures, and the days of dates */
    Dict pieces;  /* every three and four of those symbols in a row */
    Dict words;   /* folded; ordinary ones only in pairs */
    Buffer text;  /* the start of all masked words */
} Secrets;

void secrets_clear(Secrets *secrets);
void secrets_free(Secrets *secrets);

static inline int secrets_count(const Secrets *secrets) {
    return dict_count(&secrets->numbers) + dict_count(&secrets->words);
}

/* One or two digits count only if the user `named` them. */
void secrets_add_figure(Secrets *secrets, const Figure *figure, Str symbols, bool named);

/* The first `telling` of the tokens give someone away even without the rest. */
void secrets_add_words(Secrets *secrets, const Signs *signs, Range tokens, int telling);

/* However it is said. An amount or the like must be the whole of a secret, and any other only a piece. */
bool secrets_have_figure(const Secrets *secrets, const Figure *figure, Str symbols);

/* How many tokens from this one are a secret: 0, 1 or 2. */
int secrets_match_words(const Secrets *secrets, const Text *text, int token);

bool secrets_have_fragment(const Secrets *secrets, Str folded); /* as "ith" is of "smith" */

#endif
