#include "model/features.h"

/* What a slot rule's label means to the model. */
typedef struct {
    Range labels; /* in Featuriser.stood_for */
    int exact;    /* the one label that it names in full, or NONE */
    int tags[2];  /* its REtags, short and full; or NONE */
} SlotBinding;

typedef struct {
    int token, id;
} BagEntry;

typedef VECTOR(BagEntry) BagEntries;

struct Featuriser {
    const Model *model;
    const RuleSet *rules;
    int *intents;       /* by the rules' intent: the model's, or NONE */
    SlotBinding *slots; /* by the rules' slot label */
    float *trust;       /* by rule, then the default's */
    float rules_kept;
    IntVector stood_for;
    BagEntries tags, evidence;
};

static SlotBinding bind_slot(Featuriser *featuriser, Str name) {
    const Model *model = featuriser->model;
    const Str short_form = label_short_form(name);
    const bool full = model->settings.tags == TAGS_FULL;
    SlotBinding binding = {{(int)featuriser->stood_for.count, 0},
                           dict_find(&model->slots, name),
                           {dict_find(&model->slot_tags, short_form), NONE}};
    for (int label = 0; label < dict_count(&model->slots); label++)
        if (label_stands_for(full ? name : short_form, dict_key(&model->slots, label)))
            VECTOR_PUSH(featuriser->stood_for, label);
    binding.labels.end = (int)featuriser->stood_for.count;
    if (binding.labels.end - binding.labels.start > 1)
        binding.exact = NONE;
    if (full && short_form.size < name.size)
        binding.tags[1] = dict_find(&model->slot_tags, name);
    return binding;
}

Featuriser *featuriser_create(const Model *model, const RuleSet *rules) {
    Featuriser *featuriser = NEW(Featuriser);
    featuriser->model = model;
    featuriser->rules = rules;
    featuriser->trust = trust_by_rule(&model->trust, rules, &featuriser->rules_kept);
    featuriser->intents = NEW_ARRAY(int, dict_count(&rules->intents));
    featuriser->slots = NEW_ARRAY(SlotBinding, dict_count(&rules->slots));
    for (int i = 0; i < dict_count(&rules->intents); i++)
        featuriser->intents[i] = dict_find(&model->intents, dict_key(&rules->intents, i));
    for (int i = 0; i < dict_count(&rules->slots); i++)
        featuriser->slots[i] = bind_slot(featuriser, dict_key(&rules->slots, i));
    return featuriser;
}

void featuriser_destroy(Featuriser *featuriser) {
    if (featuriser == NULL)
        return;
    free(featuriser->intents);
    free(featuriser->slots);
    free(featuriser->trust);
    VECTOR_FREE(featuriser->stood_for);
    VECTOR_FREE(featuriser->tags);
    VECTOR_FREE(featuriser->evidence);
    free(featuriser);
}

/* Sorts the entries into one bag a token, and empties them. */
static Bags take_bags(BagEntries *entries, int length, Arena *arena) {
    int *starts = ARENA_ZEROED(arena, int, length + 2);
    int *ids = ARENA_ARRAY(arena, int, entries->count);
    for (size_t i = 0; i < entries->count; i++)
        starts[entries->items[i].token + 2]++;
    for (int token = 2; token <= length; token++)
        starts[token] += starts[token - 1];
    for (size_t i = 0; i < entries->count; i++)
        ids[starts[entries->items[i].token + 1]++] = entries->items[i].id;
    for (int token = 0, from = 0; token < length; token++) {
        const int end = starts[token + 1];
        const size_t kept =
            end - from > 1 ? ints_sort_unique(ids + from, (size_t)(end - from)) : (size_t)(end - from);
        for (size_t i = 0; i < kept; i++)
            ids[(size_t)starts[token] + i] = ids[(size_t)from + i];
        starts[token + 1] = starts[token] + (int)kept;
        from = end;
    }
    entries->count = 0;
    return (Bags){starts, ids};
}

static inline void add_evidence(Featuriser *featuriser, int token, Channel channel, int class_id,
                                int classes) {
    const int fusion = featuriser->model->settings.logit;
    if (fusion == LOGIT_SHARED ||
        (fusion == LOGIT_PLAIN && (channel == CHANNEL_MATCH || channel == CHANNEL_AGAINST)))
        VECTOR_PUSH(featuriser->evidence, (BagEntry){token, (int)channel * classes + class_id});
}

static void add_slot_hit(Featuriser *featuriser, const SlotHit *hit, int token, bool inside) {
    const Model *model = featuriser->model;
    const SlotBinding *binding = &featuriser->slots[hit->label];
    const int classes = model_tag_count(model);
    for (size_t i = 0; i < COUNT_OF(binding->tags); i++)
        if (binding->tags[i] != NONE && model->settings.feat)
            VECTOR_PUSH(featuriser->tags, (BagEntry){token, 2 * binding->tags[i] + inside});
    const int *labels = featuriser->stood_for.items;
    for (int i = binding->labels.start; i < binding->labels.end; i++)
        add_evidence(featuriser, token, CHANNEL_MATCH, model_tag(model, labels[i], inside), classes);
    for (int i = binding->labels.start; hit->wins && i < binding->labels.end; i++)
        add_evidence(featuriser, token, CHANNEL_WINNER, model_tag(model, labels[i], inside), classes);
    if (binding->exact != NONE && hit->wins)
        add_evidence(featuriser, token, CHANNEL_EXACT, model_tag(model, binding->exact, inside), classes);
}

static void add_intent_matches(Featuriser *featuriser, const Matches *matches) {
    const int classes = dict_count(&featuriser->model->intents);
    for (size_t i = 0; i < matches->fired.count; i++) {
        const Rule *rule = &featuriser->rules->rules.items[matches->fired.items[i]];
        const bool against = rule->force == FORCE_AGAINST;
        const int intent =
            rule->kind == RULE_INTENT && !force_binds(rule->force) ? featuriser->intents[rule->intent] : NONE;
        if (intent != NONE && featuriser->model->settings.feat)
            VECTOR_PUSH(featuriser->tags, (BagEntry){0, 2 * intent + against});
        if (intent != NONE)
            add_evidence(featuriser, 0, against ? CHANNEL_AGAINST : CHANNEL_MATCH, intent, classes);
    }
    if (matches->intent != NONE && featuriser->intents[matches->intent] != NONE)
        add_evidence(featuriser, 0, CHANNEL_WINNER, featuriser->intents[matches->intent], classes);
}

Features featuriser_run(Featuriser *featuriser, const Text *text, const Matches *matches, Arena *arena) {
    const int length = text_length(text);
    const char *folded = ARENA_VECTOR(arena, text->folded);
    Str *words = ARENA_ARRAY(arena, Str, length);
    Range *origins = ARENA_ARRAY(arena, Range, length);
    for (int token = 0; token < length; token++) {
        words[token] = (Str){folded + text->tokens.items[token].key.start, text_key(text, token).size};
        origins[token] = text_origin_of_tokens(text, (Range){token, token + 1});
    }
    float *slot_trust = ARENA_ZEROED(arena, float, length);
    Features features = {.length = length,
                         .words = words,
                         .origins = origins,
                         .slot_trust = slot_trust,
                         .rules_kept = featuriser->rules_kept};

    for (size_t i = 0; i < matches->hits.count; i++) {
        const SlotHit *hit = &matches->hits.items[i];
        const Range tokens = text_tokens_in_bytes(text, hit->bytes);
        for (int token = tokens.start; token < tokens.end; token++) {
            add_slot_hit(featuriser, hit, token, token > tokens.start);
            slot_trust[token] = hit->wins ? featuriser->trust[hit->rule] : slot_trust[token];
        }
    }
    features.slot_tags = take_bags(&featuriser->tags, length, arena);
    features.slot_evidence = take_bags(&featuriser->evidence, length, arena);

    add_intent_matches(featuriser, matches);
    features.ruled = matches->intent != NONE ? featuriser->intents[matches->intent] : NONE;
    features.by_default = matches->decider == NONE;
    features.trust =
        featuriser->trust[features.by_default ? featuriser->rules->rules.count : (size_t)matches->decider];
    features.intent_tags = take_bags(&featuriser->tags, 1, arena);
    features.intent_evidence = take_bags(&featuriser->evidence, 1, arena);
    return features;
}

void featuriser_add_guidance(const Featuriser *featuriser, const Text *text, const Matches *matches,
                             Features *features, Arena *arena) {
    ClueWords *clues = ARENA_ARRAY(arena, ClueWords, matches->clues.count);
    for (size_t i = 0; i < matches->clues.count; i++) {
        const Clue *clue = &matches->clues.items[i];
        const Rule *rule = &featuriser->rules->rules.items[clue->rule];
        if (featuriser->intents[rule->intent] != NONE)
            clues[features->clue_count++] =
                (ClueWords){featuriser->intents[rule->intent], rule->force == FORCE_AGAINST,
                            text_tokens_in_bytes(text, clue->bytes)};
    }
    SlotMatch *slot_matches = ARENA_ARRAY(arena, SlotMatch, matches->hits.count);
    for (size_t i = 0; i < matches->hits.count; i++) {
        const SlotHit *hit = &matches->hits.items[i];
        slot_matches[features->slot_match_count++] =
            (SlotMatch){text_tokens_in_bytes(text, hit->bytes), text_tokens_in_bytes(text, hit->match)};
    }
    features->clues = clues;
    features->slot_matches = slot_matches;
}

Features features_window(const Features *features, Range tokens) {
    Features window = *features;
    window.length = tokens.end - tokens.start;
    window.words += tokens.start;
    if (window.numbers != NULL)
        window.numbers += tokens.start;
    window.origins += tokens.start;
    window.slot_trust += tokens.start;
    window.slot_tags.starts += tokens.start;
    window.slot_evidence.starts += tokens.start;
    window.clue_count = window.slot_match_count = 0;
    return window;
}

static Range clipped(Range range, Range window) {
    return (Range){MAX(range.start, window.start) - window.start, MIN(range.end, window.end) - window.start};
}

Features features_guided_window(const Features *features, Range tokens, Arena *arena) {
    Features window = features_window(features, tokens);
    ClueWords *clues = ARENA_ARRAY(arena, ClueWords, features->clue_count);
    SlotMatch *matches = ARENA_ARRAY(arena, SlotMatch, features->slot_match_count);
    for (int i = 0; i < features->clue_count; i++) {
        ClueWords clue = features->clues[i];
        clue.tokens = clipped(clue.tokens, tokens);
        if (clue.tokens.start < clue.tokens.end)
            clues[window.clue_count++] = clue;
    }
    for (int i = 0; i < features->slot_match_count; i++) {
        const SlotMatch match = {clipped(features->slot_matches[i].tagged, tokens),
                                 clipped(features->slot_matches[i].match, tokens)};
        if (match.match.start < match.match.end)
            matches[window.slot_match_count++] = match;
    }
    window.clues = clues;
    window.slot_matches = matches;
    return window;
}
