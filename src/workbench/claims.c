#include "workbench/claims.h"

#include "metrics/metrics.h"

void judge_init(Judge *judge, const RuleSet *rules) {
    *judge = (Judge){.rules = rules, .matcher = matcher_create(rules), .walk = call_walk_create(rules)};
}

void judge_free(Judge *judge) {
    matcher_destroy(judge->matcher);
    call_walk_destroy(judge->walk);
    text_free(&judge->text);
    text_free(&judge->span);
    VECTOR_FREE(judge->claims);
    arena_free(&judge->arena);
}

static bool denies(const Rule *rule) {
    return rule->force == FORCE_AGAINST || rule->force == FORCE_VETO;
}

static void add_intent_claim(Judge *judge, int index, Str gold) {
    const Rule *rule = &judge->rules->rules.items[index];
    const Str label = dict_key(&judge->rules->intents, rule->intent);
    const bool judged = gold.size > 0;
    VECTOR_PUSH(judge->claims, (Claim){index,
                                       label,
                                       denies(rule),
                                       {-1, 0},
                                       judged,
                                       judged && intents_share_a_part(gold, label) != denies(rule),
                                       NONE});
}

/* The first gold span that ends after `start`. */
static int find_gold(const Labels *gold, int start) {
    int place = 0;
    BISECT(place, gold->span_count, gold->spans[place].end <= start);
    return place;
}

/* A plain match on part of a token counts for the whole token, as it does for a model. */
static void add_slot_claim(Judge *judge, const SlotHit *hit) {
    const Rule *rule = &judge->rules->rules.items[hit->rule];
    const Labels *gold = &judge->gold;
    const Range origin = text_origin_of_bytes(&judge->text, hit->bytes);
    Claim claim = {hit->rule,
                   dict_key(&judge->rules->slots, hit->label),
                   denies(rule),
                   text_tokens_in_bytes(&judge->text, hit->bytes),
                   judge->slots_known,
                   false,
                   NONE};
    bool touches = false;
    for (int g = find_gold(gold, origin.start); g < gold->span_count && gold->spans[g].start < origin.end;
         g++) {
        const Range place = {gold->spans[g].start, gold->spans[g].end};
        const Range theirs = rule->force == FORCE_HARD ? place : text_tokens_in_origin(&judge->text, place);
        const Range ours = rule->force == FORCE_HARD ? origin : claim.tokens;
        const bool alike = label_stands_for(claim.label, gold->spans[g].label);
        touches |= alike;
        if (ours.start == theirs.start && ours.end == theirs.end) {
            claim.gold_span = g;
            claim.right = alike;
        }
    }
    claim.right = claim.denies ? claim.judged && !touches : claim.right;
    VECTOR_PUSH(judge->claims, claim);
}

static void add_shape_claims(Judge *judge, int index, Str text) {
    const Str label = judge->rules->rules.items[index].shaped;
    for (int g = 0; g < judge->gold.span_count; g++) {
        const Span *span = &judge->gold.spans[g];
        if (!label_stands_for(label, span->label))
            continue;
        text_set(&judge->span, utf8_slice(text, span->start, span->end));
        const bool fits = matcher_run_shape(judge->matcher, index, &judge->span) == SEARCH_MATCH;
        const Range tokens = text_tokens_in_origin(&judge->text, (Range){span->start, span->end});
        VECTOR_PUSH(judge->claims, (Claim){index, label, false, tokens, true, fits, g});
    }
}

static int compare_claims(const void *a, const void *b) {
    const Claim *first = a;
    const Claim *second = b;
    return first->tokens.start != second->tokens.start ? COMPARE(first->tokens.start, second->tokens.start)
           : first->rule != second->rule               ? COMPARE(first->rule, second->rule)
                                                       : str_compare(first->label, second->label);
}

void judge_run(Judge *judge, const Batch *examples, int row) {
    const RuleSet *rules = judge->rules;
    judge->claims.count = 0;
    const Str text = batch_is_rejected(examples, row) ? STR("") : batch_text(examples, COLUMN_TEXT, row);
    arena_reset(&judge->arena);
    judge->gold = batch_labels(examples, SET_GOLD, row, &judge->arena);
    judge->slots_known = batch_knows_slots(examples, row);
    text_set(&judge->text, text);
    for (size_t i = 0; i < rules->shapes.count; i++)
        if (!rules->rules.items[rules->shapes.items[i]].muted)
            add_shape_claims(judge, rules->shapes.items[i], text);
    if (batch_number(examples, COLUMN_TURN, row) <= 0)
        call_walk_start(judge->walk);
    call_walk_enter(judge->walk, batch_text(examples, COLUMN_SPEAKER, row));
    const Matches *matches = judge->matches = matcher_run_turn(judge->matcher, judge->walk, &judge->text);
    for (size_t i = 0; i < matches->fired.count; i++)
        if (rules->rules.items[matches->fired.items[i]].kind == RULE_INTENT)
            add_intent_claim(judge, matches->fired.items[i], judge->gold.intent);
    for (size_t i = 0; i < matches->hits.count; i++)
        add_slot_claim(judge, &matches->hits.items[i]);
    for (size_t i = 0; i < matches->binding_hits.count; i++)
        add_slot_claim(judge, &matches->binding_hits.items[i]);
    VECTOR_SORT(judge->claims, compare_claims);
}

bool claim_covers(const Claim *claim, const RuleSet *rules) {
    const RuleKind kind = rules->rules.items[claim->rule].kind;
    return !claim->denies && (kind == RULE_INTENT || (kind == RULE_SLOT && claim->right));
}

Str rule_describe(const Rule *rule, const RuleSet *rules, Arena *arena) {
    if (rule->kind == RULE_SHAPE)
        return arena_printf(arena, "shape %.*s", STR_ARGS(rule->shaped));
    const Str subject = rule->kind == RULE_INTENT ? dict_key(&rules->intents, rule->intent) : STR("slot");
    return rule->force == FORCE_FOR
               ? subject
               : arena_printf(arena, "%.*s [%s]", STR_ARGS(subject), force_name(rule->force).data);
}
