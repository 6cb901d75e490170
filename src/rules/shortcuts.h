/* What a pattern's list calls say about where it can match. A row's list entries are known before
 * any pattern runs, so most of the text need not be searched. */
#ifndef RETAG_RULES_SHORTCUTS_H
#define RETAG_RULES_SHORTCUTS_H

#include "rules/syntax.h"

typedef struct {
    IntVector leading; /* every match starts with an entry of one of these lists; empty if unknown */
    int needed;        /* every match holds an entry of this list; or NONE */
    bool only_list;    /* the pattern and each of its groups are just that list */
} Shortcuts;

/* The caller frees `leading`. */
Shortcuts shortcuts_derive(const Syntax *syntax);

/* The first and last bytes, from `start` on, at which a match might start. False if there is none. */
bool shortcuts_narrow(const Shortcuts *shortcuts, const ListHits *lists, int start, Range *starts);

/* The longest entry of an only_list pattern that starts there. */
Range shortcuts_longest(const Shortcuts *shortcuts, const ListHits *lists, int start);

#endif
