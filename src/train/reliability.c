#include "train/reliability.h"

#include "base/pulse.h"
#include "rules/calls.h"

typedef struct {
    double right, wrong;
} Verdicts;

static bool has_span(const Labels *labels, Str label, Range origin) {
    int place = 0;
    BISECT(place, labels->span_count, labels->spans[place].start < origin.start);
    const Span *span = place < labels->span_count ? &labels->spans[place] : NULL;
    return span != NULL && span->start == origin.start && span->end == origin.end &&
           label_stands_for(label, span->label);
}

static void mark(Verdicts *record, bool right) {
    *(right ? &record->right : &record->wrong) += 1;
}

/* Only the rule that the rules alone would follow is judged on a row or a span. The default has a weight of
 * its own. */
static void judge_row(Verdicts *records, const RuleSet *rules, const Text *text, const Matches *matches,
                      const Labels *gold, bool slots_known) {
    if (matches->decider != NONE && gold->intent.size > 0)
        mark(&records[matches->decider], str_equal(dict_key(&rules->intents, matches->intent), gold->intent));
    for (size_t i = 0; i < matches->hits.count && slots_known; i++) {
        const SlotHit *hit = &matches->hits.items[i];
        const Range tokens = text_tokens_in_bytes(text, hit->bytes);
        if (hit->wins && tokens.start < tokens.end)
            mark(&records[hit->rule],
                 has_span(gold, dict_key(&rules->slots, hit->label), text_origin_of_tokens(text, tokens)));
    }
}

static Verdicts *judge(const RuleSet *rules, const Batch *examples) {
    Verdicts *records = NEW_ARRAY(Verdicts, rules->rules.count);
    Matcher *matcher = matcher_create(rules);
    CallWalk *walk = call_walk_create(rules);
    Text text = {0};
    Arena arena = {0};
    for (int row = 0; row < examples->rows; row++) {
        arena_reset(&arena);
        const Labels gold = batch_labels(examples, SET_GOLD, row, &arena);
        text_set(&text, batch_text(examples, COLUMN_TEXT, row));
        if (batch_number(examples, COLUMN_TURN, row) <= 0)
            call_walk_start(walk);
        call_walk_enter(walk, batch_text(examples, COLUMN_SPEAKER, row));
        if (batch_has_gold(examples, row))
            judge_row(records, rules, &text, matcher_run_turn(matcher, walk, &text), &gold,
                      batch_knows_slots(examples, row));
        else
            matcher_run_cues(matcher, walk, &text);
        pulse_beat();
    }
    arena_free(&arena);
    text_free(&text);
    call_walk_destroy(walk);
    matcher_destroy(matcher);
    return records;
}

void reliability_estimate(Trust *trust, const RuleSet *rules, const Batch *examples, int default_worth) {
    Verdicts *records = judge(rules, examples);
    for (size_t id = 0; id < rules->rules.count; id++) {
        const Rule *rule = &rules->rules.items[id];
        const bool for_default = rule->kind == RULE_INTENT && rule->intent == rules->default_intent;
        const double right = (records[id].right + 1) * (for_default ? default_worth : 1);
        if (records[id].right + records[id].wrong > 0)
            trust_set(trust, rules, (int)id, (float)(right / (right + records[id].wrong)));
    }
    free(records);
}
