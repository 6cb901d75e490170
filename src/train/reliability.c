#include "train/reliability.h"

#include <math.h>

#include "base/pulse.h"

/* Before any evidence, a rule counts as seen in PRIOR_ROWS rows, with the precision that earns full trust. A
 * model's verdicts, however many, weigh as much as JUDGED_ROWS labelled rows. */
enum { PRIOR_ROWS = 4, JUDGED_ROWS = 10 };
static const double FULL_TRUST = 0.95, NO_TRUST = 0.5, NO_TRUST_IN_DEFAULT = 0.75;

typedef struct {
    double right, wrong;
} Verdicts;

static bool has_span(const Labels *labels, Str label, Range origin) {
    int low = 0;
    for (int high = labels->span_count; low < high;) {
        const int middle = low + (high - low) / 2;
        if (labels->spans[middle].start < origin.start)
            low = middle + 1;
        else
            high = middle;
    }
    const Span *span = low < labels->span_count ? &labels->spans[low] : NULL;
    return span != NULL && span->start == origin.start && span->end == origin.end &&
           label_stands_for(label, span->label);
}

static void mark(Verdicts *record, bool right) {
    *(right ? &record->right : &record->wrong) += 1;
}

/* Only the rule that the rules alone would follow is judged on a row or a span. The default claims that the
 * other rules miss little, so every row that one of them decides bears it out. */
static void judge_row(Verdicts *records, const RuleSet *rules, const Text *text, const Matches *matches,
                      const Labels *gold, bool slots_known) {
    if (matches->intent != NONE && gold->intent.size > 0) {
        const bool right = str_equal(dict_key(&rules->intents, matches->intent), gold->intent);
        if (matches->decider != NONE)
            mark(&records[matches->decider], right);
        if (rules->default_intent != NONE)
            mark(&records[rules->rules.count], right || matches->decider != NONE);
    }
    for (size_t i = 0; i < matches->hits.count && slots_known; i++) {
        const SlotHit *hit = &matches->hits.items[i];
        const Range tokens = text_tokens_in_bytes(text, hit->bytes);
        if (hit->wins && tokens.start < tokens.end)
            mark(&records[hit->rule],
                 has_span(gold, dict_key(&rules->slots, hit->label), text_origin_of_tokens(text, tokens)));
    }
}

static Verdicts *judge(const RuleSet *rules, const Batch *examples) {
    Verdicts *records = NEW_ARRAY(Verdicts, rules->rules.count + 1);
    Matcher *matcher = matcher_create(rules);
    Text text = {0};
    Arena arena = {0};
    for (int row = 0; row < examples->rows; row++) {
        arena_reset(&arena);
        const Labels gold = batch_labels(examples, SET_GOLD, row, &arena);
        text_set(&text, batch_text(examples, COLUMN_TEXT, row));
        judge_row(records, rules, &text, matcher_run(matcher, &text), &gold,
                  batch_knows_slots(examples, row));
        pulse_beat();
    }
    arena_free(&arena);
    text_free(&text);
    matcher_destroy(matcher);
    return records;
}

/* A few examples of each intent make common intents look rare, and so their rules imprecise. The square
 * root goes half the way to taking the rule's intent for the commonest. */
static double weight_of_right(const RuleSet *rules, size_t rule, const Batch *gold) {
    const int intent = rule < rules->rules.count ? rules->rules.items[rule].intent : NONE;
    size_t own = 0;
    for (int row = 0; intent != NONE && row < gold->rows; row++)
        own += str_equal(batch_intent(gold, SET_GOLD, row), dict_key(&rules->intents, intent));
    return own > 0 ? sqrt((double)gold->rows / (double)own) : 1;
}

void reliability_estimate(Trust *trust, const RuleSet *rules, const Batch *gold, const Batch *judged) {
    Verdicts *by_gold = judge(rules, gold);
    Verdicts *by_model = judge(rules, judged);
    trust_free(trust);
    for (size_t rule = 0; rule <= rules->rules.count; rule++) {
        if (by_gold[rule].wrong > 0)
            by_gold[rule].right *= weight_of_right(rules, rule, gold);
        const double weight = JUDGED_ROWS / (JUDGED_ROWS + by_model[rule].right + by_model[rule].wrong);
        const double right = by_gold[rule].right + weight * by_model[rule].right;
        const double wrong = by_gold[rule].wrong + weight * by_model[rule].wrong;
        const double precision = (right + PRIOR_ROWS * FULL_TRUST) / (right + wrong + PRIOR_ROWS);
        const double none = rule < rules->rules.count ? NO_TRUST : NO_TRUST_IN_DEFAULT;
        if (right + wrong > 0)
            trust_set(trust, rules, (int)rule,
                      (float)MIN(MAX((precision - none) / (FULL_TRUST - none), 0), 1));
    }
    free(by_gold);
    free(by_model);
}
