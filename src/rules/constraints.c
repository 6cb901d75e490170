#include "rules/constraints.h"

struct Enforcer {
    const RuleSet *rules;
    Matcher *matcher; /* for shapes, which see a span's text alone */
    Text span;
};

/* A veto that overruled a hard rule, or a shape that gave up. */
struct Note {
    int rule;
    Note *next;
};

Enforcer *enforcer_create(const RuleSet *rules) {
    Enforcer *enforcer = NEW(Enforcer);
    enforcer->rules = rules;
    if (rules->shapes.count > 0)
        enforcer->matcher = matcher_create(rules);
    return enforcer;
}

void enforcer_destroy(Enforcer *enforcer) {
    if (enforcer == NULL)
        return;
    matcher_destroy(enforcer->matcher);
    text_free(&enforcer->span);
    free(enforcer);
}

static const Rule *rule_at(const Constraints *constraints, int index) {
    return &constraints->enforcer->rules->rules.items[index];
}

static Str intent_of(const Constraints *constraints, int rule) {
    return dict_key(&constraints->enforcer->rules->intents, rule_at(constraints, rule)->intent);
}

static void note(Constraints *constraints, int rule) {
    for (const Note *old = constraints->notes; old != NULL; old = old->next)
        if (old->rule == rule)
            return;
    constraints->notes = arena_copy(constraints->arena, &(Note){rule, constraints->notes}, 1, sizeof(Note));
}

int constraints_intent_veto(const Constraints *constraints, Str intent) {
    for (int i = 0; i < constraints->intent_veto_count; i++) {
        const Str vetoed = intent_of(constraints, constraints->intent_vetoes[i]);
        bool forbidden = str_equal(intent, vetoed);
        for (Str rest = intent, part; !forbidden && str_next_piece(&rest, '#', &part);)
            forbidden = str_equal(part, vetoed);
        if (forbidden)
            return constraints->intent_vetoes[i];
    }
    return NONE;
}

int constraints_span_veto(const Constraints *constraints, Str label, Range origin) {
    const Demand *vetoes = constraints->vetoes;
    for (int group = 0; group < constraints->veto_group_count; group++) {
        int place = constraints->veto_groups[group];
        const int end = constraints->veto_groups[group + 1];
        if (label.size > 0 && !label_stands_for(vetoes[place].label, label))
            continue;
        BISECT(place, end, vetoes[place].origin.end <= origin.start);
        if (place < end && vetoes[place].origin.start < origin.end)
            return vetoes[place].rule;
    }
    return NONE;
}

static bool shapes(const Constraints *constraints, int rule, Str label) {
    return !rule_at(constraints, rule)->muted && label_stands_for(rule_at(constraints, rule)->shaped, label);
}

bool constraints_shape_label(const Constraints *constraints, Str label) {
    const IntVector *all = &constraints->enforcer->rules->shapes;
    for (size_t i = 0; i < all->count; i++)
        if (shapes(constraints, all->items[i], label))
            return true;
    return false;
}

int constraints_broken_shape(Constraints *constraints, Str label, Range origin) {
    Enforcer *enforcer = constraints->enforcer;
    const int *starts = constraints->starts;
    const Range bytes = starts != NULL ? (Range){starts[origin.start], starts[origin.end]} : origin;
    for (size_t i = 0; i < enforcer->rules->shapes.count; i++) {
        const int rule = enforcer->rules->shapes.items[i];
        if (!shapes(constraints, rule, label))
            continue;
        text_set(&enforcer->span, str_slice(constraints->text, (size_t)bytes.start, (size_t)bytes.end));
        const SearchResult result = matcher_run_shape(enforcer->matcher, rule, &enforcer->span);
        if (result == SEARCH_GAVE_UP)
            note(constraints, rule);
        if (result != SEARCH_MATCH)
            return rule;
    }
    return NONE;
}

static void find_intent_rules(Constraints *constraints, const Matches *matches) {
    int *vetoes = ARENA_ARRAY(constraints->arena, int, matches->fired.count);
    constraints->intent_vetoes = vetoes;
    for (size_t i = 0; i < matches->fired.count; i++) {
        const Rule *rule = rule_at(constraints, matches->fired.items[i]);
        if (rule->kind == RULE_INTENT && rule->force == FORCE_VETO)
            vetoes[constraints->intent_veto_count++] = matches->fired.items[i];
    }
    for (size_t i = 0; i < matches->fired.count && constraints->hard_intent == NONE; i++) {
        const int index = matches->fired.items[i];
        if (rule_at(constraints, index)->kind != RULE_INTENT ||
            rule_at(constraints, index)->force != FORCE_HARD)
            continue;
        const int veto = constraints_intent_veto(constraints, intent_of(constraints, index));
        if (veto != NONE)
            note(constraints, veto);
        else
            constraints->hard_intent = index;
    }
}

static Demand demand_of(const Constraints *constraints, const Text *text, const SlotHit *hit) {
    return (Demand){hit->rule, dict_key(&constraints->enforcer->rules->slots, hit->label),
                    text_origin_of_bytes(text, hit->bytes), text_tokens_in_bytes(text, hit->bytes)};
}

static int compare_places(const void *a, const void *b) {
    return COMPARE(((const Demand *)a)->origin.start, ((const Demand *)b)->origin.start);
}

static int compare_groups(const Demand *a, const Demand *b) {
    return a->rule != b->rule ? COMPARE(a->rule, b->rule) : str_compare(a->label, b->label);
}

static int compare_vetoes(const void *a, const void *b) {
    const int order = compare_groups(a, b);
    return order != 0 ? order : compare_places(a, b);
}

/* Within a group the ends are made to ascend too, which covers no new text and allows a binary search. */
static void find_span_vetoes(Constraints *constraints, const Text *text, const Matches *matches) {
    Demand *vetoes = ARENA_ARRAY(constraints->arena, Demand, matches->binding_hits.count);
    int *groups = ARENA_ZEROED(constraints->arena, int, matches->binding_hits.count + 1);
    int count = 0;
    for (size_t i = 0; i < matches->binding_hits.count; i++)
        if (rule_at(constraints, matches->binding_hits.items[i].rule)->force == FORCE_VETO)
            vetoes[count++] = demand_of(constraints, text, &matches->binding_hits.items[i]);
    memory_sort(vetoes, (size_t)count, sizeof *vetoes, compare_vetoes);
    for (int i = 0; i < count; i++) {
        if (i > 0 && compare_groups(&vetoes[i - 1], &vetoes[i]) == 0)
            vetoes[i].origin.end = MAX(vetoes[i].origin.end, vetoes[i - 1].origin.end);
        else
            constraints->veto_group_count++;
        groups[constraints->veto_group_count] = i + 1;
    }
    constraints->vetoes = vetoes;
    constraints->veto_groups = groups;
}

static void find_hard_spans(Constraints *constraints, const Text *text, const Matches *matches) {
    bool *taken = ARENA_ZEROED(constraints->arena, bool, constraints->length);
    constraints->hard = ARENA_ARRAY(constraints->arena, Demand, matches->binding_hits.count);
    for (size_t i = 0; i < matches->binding_hits.count; i++) {
        if (rule_at(constraints, matches->binding_hits.items[i].rule)->force != FORCE_HARD)
            continue;
        const Demand demand = demand_of(constraints, text, &matches->binding_hits.items[i]);
        const int veto = constraints_span_veto(constraints, demand.label, demand.origin);
        if (veto != NONE)
            note(constraints, veto);
        else if (range_claim(taken, demand.origin))
            constraints->hard[constraints->hard_count++] = demand;
    }
    memory_sort(constraints->hard, (size_t)constraints->hard_count, sizeof(Demand), compare_places);
}

static void keep_text(Constraints *constraints, Str original) {
    constraints->text = arena_str(constraints->arena, original);
    if (utf8_is_ascii(original))
        return;
    int *starts = ARENA_ZEROED(constraints->arena, int, original.size + 1);
    for (size_t position = 0, count = 0; position < original.size;) {
        utf8_next(original, &position);
        starts[++count] = (int)position;
    }
    constraints->starts = starts;
}

Constraints *constraints_find(Enforcer *enforcer, Str original, const Text *text, const Matches *matches,
                              Arena *arena) {
    const bool has_shapes = enforcer->rules->shapes.count > 0;
    if (!matches->binds && !has_shapes)
        return NULL;
    Constraints *constraints = ARENA_ARRAY(arena, Constraints, 1);
    *constraints = (Constraints){.enforcer = enforcer,
                                 .hard_intent = NONE,
                                 .has_shapes = has_shapes,
                                 .length = VECTOR_LAST(text->origins).end,
                                 .arena = arena};
    if (matches->binds) {
        find_intent_rules(constraints, matches);
        find_span_vetoes(constraints, text, matches);
        find_hard_spans(constraints, text, matches);
    }
    if (has_shapes)
        keep_text(constraints, original);
    return constraints;
}

Str constraints_hard_intent(const Constraints *constraints) {
    return constraints->hard_intent != NONE ? intent_of(constraints, constraints->hard_intent) : STR("");
}

static Str rule_intent(const Constraints *constraints, const Matches *matches) {
    const RuleSet *rules = constraints->enforcer->rules;
    if (constraints->hard_intent != NONE)
        return intent_of(constraints, constraints->hard_intent);
    for (size_t i = 0; i < matches->fired.count; i++) {
        const int index = matches->fired.items[i];
        if (rule_at(constraints, index)->kind == RULE_INTENT &&
            rule_at(constraints, index)->force == FORCE_FOR &&
            constraints_intent_veto(constraints, intent_of(constraints, index)) == NONE)
            return intent_of(constraints, index);
    }
    const Str fallback =
        rules->default_intent != NONE ? dict_key(&rules->intents, rules->default_intent) : STR("");
    return constraints_intent_veto(constraints, fallback) == NONE ? fallback : STR("");
}

/* Keeps the hard spans, and then each candidate in turn that is allowed and has room. */
static bool is_forbidden(Constraints *constraints, Str label, Range origin) {
    return constraints_span_veto(constraints, label, origin) != NONE ||
           constraints_broken_shape(constraints, label, origin) != NONE;
}

bool constraints_allow_span(Constraints *constraints, Str label, Range origin) {
    for (int i = 0; i < constraints->hard_count && constraints->hard[i].origin.start < origin.end; i++)
        if (constraints->hard[i].origin.end > origin.start)
            return false;
    return !is_forbidden(constraints, label, origin);
}

void constraints_complete_spans(Constraints *constraints, Labels *labels) {
    Span *spans = ARENA_ARRAY(constraints->arena, Span, constraints->hard_count + labels->span_count);
    bool *taken = ARENA_ZEROED(constraints->arena, bool, constraints->length);
    int count = 0;
    for (; count < constraints->hard_count; count++) {
        const Demand *hard = &constraints->hard[count];
        range_claim(taken, hard->origin);
        spans[count] = (Span){.label = hard->label, .start = hard->origin.start, .end = hard->origin.end};
    }
    for (int i = 0; i < labels->span_count; i++) {
        const Span *span = &labels->spans[i];
        const Range origin = {span->start, span->end};
        if (!is_forbidden(constraints, span->label, origin) && range_claim(taken, origin))
            spans[count++] = *span;
    }
    memory_sort(spans, (size_t)count, sizeof *spans, span_compare);
    labels->spans = spans;
    labels->span_count = count;
}

Labels constraints_rule_labels(Constraints *constraints, const Text *text, const Matches *matches) {
    Span *spans = ARENA_ARRAY(constraints->arena, Span, matches->hits.count);
    for (size_t i = 0; i < matches->hits.count; i++) {
        const Demand hit = demand_of(constraints, text, &matches->hits.items[i]);
        spans[i] = (Span){.label = hit.label, .start = hit.origin.start, .end = hit.origin.end};
    }
    Labels labels = {rule_intent(constraints, matches), spans, (int)matches->hits.count};
    constraints_complete_spans(constraints, &labels);
    return labels;
}

static bool has_span(const Labels *labels, Str label, Range origin) {
    const Span wanted = {.label = label, .start = origin.start};
    const Span *found = labels->span_count > 0 ? bsearch(&wanted, labels->spans, (size_t)labels->span_count,
                                                         sizeof wanted, span_compare)
                                               : NULL;
    return found != NULL && found->end == origin.end;
}

static void blame(IntVector *changed, int rule) {
    if (rule != NONE)
        VECTOR_PUSH(*changed, rule);
}

void constraints_account(Constraints *constraints, const Labels *free, const Labels *bound,
                         IntVector *changed, IntVector *gave_up) {
    if (!str_equal(free->intent, bound->intent)) {
        blame(changed, constraints->hard_intent);
        blame(changed, constraints_intent_veto(constraints, free->intent));
    }
    for (int i = 0; i < constraints->hard_count; i++)
        if (!has_span(free, constraints->hard[i].label, constraints->hard[i].origin))
            blame(changed, constraints->hard[i].rule);
    for (int i = 0; i < free->span_count; i++) {
        const Span *span = &free->spans[i];
        const Range origin = {span->start, span->end};
        if (has_span(bound, span->label, origin))
            continue;
        blame(changed, constraints_span_veto(constraints, span->label, origin));
        blame(changed, constraints_broken_shape(constraints, span->label, origin));
    }
    for (const Note *noted = constraints->notes; noted != NULL; noted = noted->next)
        blame(rule_at(constraints, noted->rule)->kind == RULE_SHAPE ? gave_up : changed, noted->rule);
}
