#include "inspect/diff_findings.h"

#include "base/utf8.h"

enum { EXAMPLE_LENGTH = 200 }; /* code points */

DiffExample *findings_note(Findings *findings, Difference what) {
    const size_t id = (size_t)dict_add(&findings->keys, STR_OF(what));
    if (id >= findings->list.count)
        VECTOR_PUSH(findings->list, (Finding){.what = what});
    Finding *finding = &findings->list.items[id];
    return finding->count++ < DIFF_EXAMPLES ? &finding->examples[finding->count - 1] : NULL;
}

Str findings_excerpt(Findings *findings, Str text) {
    return arena_str(&findings->arena, str_slice(text, 0, utf8_skip(text, 0, EXAMPLE_LENGTH)));
}

static int compare_findings(const void *a, const void *b) {
    const Finding *first = a;
    const Finding *second = b;
    const int orders[] = {COMPARE(second->count, first->count), COMPARE(first->what.kind, second->what.kind),
                          COMPARE(first->what.items[OLD], second->what.items[OLD]),
                          COMPARE(first->what.items[NEW], second->what.items[NEW]),
                          COMPARE(first->what.blame.cause, second->what.blame.cause)};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i] != 0)
            return orders[i];
    return COMPARE(first->what.blame.change, second->what.blame.change);
}

void findings_sort(Findings *findings) {
    VECTOR_SORT(findings->list, compare_findings);
}

void findings_free(Findings *findings) {
    dict_free(&findings->keys);
    VECTOR_FREE(findings->list);
    arena_free(&findings->arena);
}
