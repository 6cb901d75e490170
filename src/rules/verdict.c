/* What the rules say by themselves: labels with no model. */
#include "rules/rules.h"

Labels matches_labels(const Matches *matches, const RuleSet *rules, const Text *text, Arena *arena) {
    Span *spans = ARENA_ARRAY(arena, Span, matches->hits.count);
    size_t count = 0;
    for (size_t i = 0; i < matches->hits.count; i++) {
        const SlotHit *hit = &matches->hits.items[i];
        const Range origin = text_origin_of_bytes(text, hit->bytes);
        if (hit->wins)
            spans[count++] = (Span){dict_key(&rules->slots, hit->label), origin.start, origin.end, false};
    }
    memory_sort(spans, count, sizeof *spans, span_compare);

    /* One character, such as a ligature, can become several, and so belong to two matches. */
    int kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || spans[i].start >= spans[kept - 1].end)
            spans[kept++] = spans[i];
    return (Labels){matches->intent != NONE ? dict_key(&rules->intents, matches->intent) : STR(""), spans,
                    kept};
}
