/* What a pattern's opening and its list calls say about where it can match. A row's list entries are known
 * before any pattern runs, so most of the text need not be searched. */
#ifndef RETAG_RULES_SHORTCUTS_H
#define RETAG_RULES_SHORTCUTS_H

#include "rules/openings.h"
#include "rules/syntax.h"

typedef struct {
    Openings openings;
    int needed;     /* every match holds an entry of this list; or NONE */
    bool only_list; /* the pattern and each of its groups are just that list */
} Shortcuts;

/* The caller frees `openings`. */
Shortcuts shortcuts_derive(const Syntax *syntax);

/* No match starts after this byte, which may be NONE. */
static inline int shortcuts_last_start(const Shortcuts *shortcuts, const ListHits *lists, int otherwise) {
    return shortcuts->needed != NONE ? lists->last.items[shortcuts->needed] : otherwise;
}

/* The first and last bytes, from `start` on, at which a match might start. False if there is none. */
bool shortcuts_narrow(const Shortcuts *shortcuts, OpeningFinder *finder, int start, Range *starts);

/* The longest entry of an only_list pattern that starts there. */
Range shortcuts_longest(const Shortcuts *shortcuts, const ListHits *lists, int start);

#endif
