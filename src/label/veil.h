/* Puts one string at a time before the user's masking rules and mask/sensitive.h, and writes its masks. */
#ifndef RETAG_LABEL_VEIL_H
#define RETAG_LABEL_VEIL_H

#include "batch/batch.h"
#include "mask/sensitive.h"
#include "rules/rules.h"

/* All zeros is empty. */
typedef struct {
    Matcher *matcher; /* its own, or NULL */
    Sensitive sensitive;
    Text text;           /* the string at hand */
    VECTOR(Range) named; /* the code points in it that slots and rules hide */
    bool gave_up;        /* a rule did, so nothing says what is safe */
    Buffer masked;
    Arena arena; /* for one call */
} Veil;

void veil_start_string(Veil *veil, Str string); /* and runs the rules on it */

static inline SensitiveText veil_text(const Veil *veil, Str string) {
    return (SensitiveText){&veil->text, utf8_length(string), veil->named.items, veil->named.count};
}

/* `place` is the string's in Sensitive.hidden. Each gives `string` itself if nothing is hidden, and otherwise
 * a copy in the arena. */
Str veil_apply(Veil *veil, Str string, Range place);
Str veil_mask_string(Veil *veil, Str string, ScanPlace place, uint32_t key);

Str veil_mask_all(Veil *veil, Str string);
void veil_free(Veil *veil);

#endif
