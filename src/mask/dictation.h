/* A recogniser makes words of some of the letters and digits that are read to it: "G free 9 JB". */
#ifndef RETAG_MASK_DICTATION_H
#define RETAG_MASK_DICTATION_H

#include "mask/verdict.h"

/* If a short turn is mostly letters and digits, the tokens from the first of them to the last; or else none.
 * Its `figures` have been judged. */
Range dictation_find(const FigureScene *scene, const Figure *figures, size_t count);

#endif
