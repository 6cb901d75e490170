#include "model/features.h"

/* What a slot rule's label means to the model. */
typedef struct {
    Range labels; /* in Featuriser.stood_for */
    int exact;    /* the one label that it names in full, or NONE */
    int tags[2];  /* its REtags, short and full; or NONE */
} SlotBinding;

/* What some hits on a token come to: in Featuriser.ids, its bag of REtags and then that of evidence. */
typedef struct {
    int start, tags, evidence;
} TokenBags;

/* Tokens get the same few runs of hits, so each is worked out once. */
enum { BAG_ID_LIMIT = 1 << 18 };

struct Featuriser {
    const Model *model;
    const RuleSet *rules;
    int *intents;       /* by the rules' intent: the model's, or NONE */
    SlotBinding *slots; /* by the rules' slot label */
    float *trust;       /* by rule, then the default's */
    float rules_kept;
    IntVector stood_for;
    IntVector tags, evidence; /* being gathered */
    Dict runs;                /* of hits, each as the run before and one more hit; run 0 has none */
    VECTOR(TokenBags) bags;   /* by run */
    IntVector ids, token_runs;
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
    dict_free(&featuriser->runs);
    VECTOR_FREE(featuriser->bags);
    VECTOR_FREE(featuriser->ids);
    VECTOR_FREE(featuriser->token_runs);
    free(featuriser);
}

static inline void add_evidence(Featuriser *featuriser, Channel channel, int class_id, int classes) {
    const int fusion = featuriser->model->settings.logit;
    if (fusion == LOGIT_SHARED ||
        (fusion == LOGIT_PLAIN && (channel == CHANNEL_MATCH || channel == CHANNEL_AGAINST)))
        VECTOR_PUSH(featuriser->evidence, (int)channel * classes + class_id);
}

static void add_slot_hit(Featuriser *featuriser, const SlotHit *hit, bool inside) {
    const Model *model = featuriser->model;
    const SlotBinding *binding = &featuriser->slots[hit->label];
    const int classes = model_tag_count(model);
    for (size_t i = 0; i < COUNT_OF(binding->tags); i++)
        if (binding->tags[i] != NONE && model->settings.feat)
            VECTOR_PUSH(featuriser->tags, 2 * binding->tags[i] + inside);
    const int *labels = featuriser->stood_for.items;
    for (int i = binding->labels.start; i < binding->labels.end; i++)
        add_evidence(featuriser, CHANNEL_MATCH, model_tag(model, labels[i], inside), classes);
    for (int i = binding->labels.start; hit->wins && i < binding->labels.end; i++)
        add_evidence(featuriser, CHANNEL_WINNER, model_tag(model, labels[i], inside), classes);
    if (binding->exact != NONE && hit->wins)
        add_evidence(featuriser, CHANNEL_EXACT, model_tag(model, binding->exact, inside), classes);
}

static int keep_ids(Featuriser *featuriser, IntVector *gathered) {
    const size_t count = ints_sort_unique(gathered->items, gathered->count);
    VECTOR_APPEND(featuriser->ids, gathered->items, count);
    VECTOR_RESERVE(featuriser->ids, featuriser->ids.count + INT_BLOCK);
    gathered->count = 0;
    return (int)count;
}

static void keep_run(Featuriser *featuriser) {
    TokenBags bags = {.start = (int)featuriser->ids.count};
    bags.tags = keep_ids(featuriser, &featuriser->tags);
    bags.evidence = keep_ids(featuriser, &featuriser->evidence);
    VECTOR_PUSH(featuriser->bags, bags);
}

static void forget_runs(Featuriser *featuriser) {
    dict_clear(&featuriser->runs);
    featuriser->bags.count = featuriser->ids.count = 0;
    dict_add(&featuriser->runs, STR(""));
    keep_run(featuriser);
}

static int lengthen_run(Featuriser *featuriser, int run, const SlotHit *hit, bool inside) {
    const int code = 4 * hit->label + 2 * hit->wins + inside;
    char key[] = {
        [sizeof run] = (char)code, (char)(code >> 8), (char)(code >> 16)}; /* a short key is quicker */
    memcpy(key, &run, sizeof run);
    const int longer = dict_add(&featuriser->runs, STR_OF(key));
    if ((size_t)longer == featuriser->bags.count) {
        const TokenBags before = featuriser->bags.items[run];
        VECTOR_APPEND(featuriser->tags, featuriser->ids.items + before.start, before.tags);
        VECTOR_APPEND(featuriser->evidence, featuriser->ids.items + before.start + before.tags,
                      before.evidence);
        add_slot_hit(featuriser, hit, inside);
        keep_run(featuriser);
    }
    return longer;
}

/* Empties what was gathered. */
static const int *take_ids(IntVector *gathered, Arena *arena) {
    const int *ids = ARENA_VECTOR(arena, *gathered);
    gathered->count = 0;
    return ids;
}

static void add_slot_matches(Featuriser *featuriser, const Text *text, const Matches *matches,
                             Features *features, Arena *arena) {
    const int length = features->length;
    if (featuriser->bags.count == 0 || featuriser->bags.count + featuriser->ids.count > BAG_ID_LIMIT)
        forget_runs(featuriser);
    VECTOR_ZERO(featuriser->token_runs, length);
    int *runs = featuriser->token_runs.items;
    float *trust = ARENA_ZEROED(arena, float, length);
    for (size_t i = 0; i < matches->hits.count; i++) {
        const SlotHit *hit = &matches->hits.items[i];
        const Range tokens = text_tokens_in_bytes(text, hit->bytes);
        for (int token = tokens.start; token < tokens.end; token++) {
            runs[token] = lengthen_run(featuriser, runs[token], hit, token > tokens.start);
            trust[token] = hit->wins ? featuriser->trust[hit->rule] : trust[token];
        }
    }
    int *tag_starts = ARENA_ARRAY(arena, int, 2 * (length + 1));
    int *evidence_starts = tag_starts + length + 1;
    tag_starts[0] = evidence_starts[0] = 0;
    for (int token = 0; token < length; token++) {
        const TokenBags bags = featuriser->bags.items[runs[token]];
        const int *ids = featuriser->ids.items + bags.start;
        ints_append_few(&featuriser->tags, ids, (size_t)bags.tags);
        ints_append_few(&featuriser->evidence, ids + bags.tags, (size_t)bags.evidence);
        tag_starts[token + 1] = (int)featuriser->tags.count;
        evidence_starts[token + 1] = (int)featuriser->evidence.count;
    }
    features->slot_trust = trust;
    features->slot_tags = (Bags){tag_starts, take_ids(&featuriser->tags, arena)};
    features->slot_evidence = (Bags){evidence_starts, take_ids(&featuriser->evidence, arena)};
}

static Bags take_bag(IntVector *gathered, Arena *arena) {
    int *starts = ARENA_ARRAY(arena, int, 2);
    gathered->count = ints_sort_unique(gathered->items, gathered->count);
    starts[0] = 0;
    starts[1] = (int)gathered->count;
    return (Bags){starts, take_ids(gathered, arena)};
}

static void add_intent_matches(Featuriser *featuriser, const Matches *matches) {
    const int classes = dict_count(&featuriser->model->intents);
    for (size_t i = 0; i < matches->fired.count; i++) {
        const Rule *rule = &featuriser->rules->rules.items[matches->fired.items[i]];
        const bool against = rule->force == FORCE_AGAINST;
        const int intent =
            rule->kind == RULE_INTENT && !force_binds(rule->force) ? featuriser->intents[rule->intent] : NONE;
        if (intent != NONE && featuriser->model->settings.feat)
            VECTOR_PUSH(featuriser->tags, 2 * intent + against);
        if (intent != NONE)
            add_evidence(featuriser, against ? CHANNEL_AGAINST : CHANNEL_MATCH, intent, classes);
    }
    if (matches->intent != NONE && featuriser->intents[matches->intent] != NONE)
        add_evidence(featuriser, CHANNEL_WINNER, featuriser->intents[matches->intent], classes);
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
    Features features = {.length = length,
                         .words = words,
                         .numbers = arena_copy(arena, matches->words, (size_t)length, sizeof *matches->words),
                         .origins = origins,
                         .rules_kept = featuriser->rules_kept};
    add_slot_matches(featuriser, text, matches, &features, arena);
    add_intent_matches(featuriser, matches);
    features.ruled = matches->intent != NONE ? featuriser->intents[matches->intent] : NONE;
    features.by_default = matches->decider == NONE;
    features.trust =
        featuriser->trust[features.by_default ? featuriser->rules->rules.count : (size_t)matches->decider];
    features.intent_tags = take_bag(&featuriser->tags, arena);
    features.intent_evidence = take_bag(&featuriser->evidence, arena);
    return features;
}

/* They were allocated one after another, and the few ids of the intents last. */
void features_prefetch(const Features *features) {
    enum { USUAL_BYTES = 7 * MEMORY_ALIGNMENT };
    memory_prefetch(features->numbers, USUAL_BYTES);
    __builtin_prefetch(features->slot_evidence.ids);
    memory_prefetch((const char *)features->intent_evidence.ids - MEMORY_ALIGNMENT, 2 * MEMORY_ALIGNMENT);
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
