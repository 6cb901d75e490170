/* A run of nights, from their results. A night's rows are those that the night before did not have. */
#ifndef RETAG_STORE_NIGHTS_H
#define RETAG_STORE_NIGHTS_H

#include "store/fresh.h"

enum { NIGHT_LIMIT = 29 }; /* tonight, and four weeks */

typedef struct {
    const char *path;
    uint64_t checksum;
    RowRanges fresh;
    bool may_quote; /* it masks all that tonight's result does */
} Night;

/* All zeros is empty. */
typedef struct {
    Night list[NIGHT_LIMIT]; /* tonight first, and then back in time */
    int count;
    int repeats;         /* earlier results left out, since the next one only labels their input again */
    int unlike;          /* and since they have calls where tonight's has lone rows, or the reverse */
    const char *changed; /* since the night before, as "the model"; or NULL */
} Nights;

/* `earlier` are paths, the oldest first. The nights borrow them, and `path`, which is that of `tonight`. */
bool nights_find(Nights *nights, Result *tonight, const char *path, const StrVector *earlier, Error *error);
void nights_free(Nights *nights);

#endif
