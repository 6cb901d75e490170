/* What the network sees of a text: its words, its call, and the rules' matches in terms of the model's
 * labels. The network knows labels, not rules, so a rule file can change without retraining. */
#ifndef RETAG_MODEL_FEATURES_H
#define RETAG_MODEL_FEATURES_H

#include "model/context.h"
#include "nn/layers.h"

/* Where an intent rule wants attention. */
typedef struct {
    int intent;
    bool against;
    Range tokens;
} ClueWords;

/* The tokens that a slot rule tagged, and those of its whole match. */
typedef struct {
    Range tagged, match;
} SlotMatch;

/* `tags` are rows of a head's REtag embeddings; `evidence` holds ids for nn_add_evidence. Bags are
 * ascending and have no repeats. */
typedef struct {
    int length;
    const Str *words;
    const WordNumber *numbers;         /* of the words, from the matcher's lexicon */
    const Range *origins;              /* each token's code points in the original text */
    Bags slot_tags, slot_evidence;     /* a bag a token */
    Bags intent_tags, intent_evidence; /* one bag */
    int ruled;                         /* the intent that the rules give, or NONE */
    bool by_default;
    float trust;             /* in the rule that gives it */
    const float *slot_trust; /* by token: in the rule whose span wins there */
    float rules_kept;        /* the share of the rules judged in training that are still there */
    CallView context;        /* empty until the caller sets it */
    const ClueWords *clues;  /* these two only for training */
    const SlotMatch *slot_matches;
    int clue_count, slot_match_count;
} Features;

/* A sentence of at least one token, as one pass sees it. */
typedef struct {
    const Features *features;
    bool hide_rules;         /* from the input and output levels; clue words still guide attention */
    const WordSight *sights; /* by token, or NULL */
    int intent;              /* the right one, or NONE */
    const int *tags;         /* the right ones, or NULL */
    CallSight call_sight;
} Sample;

/* Binds a rule set to a model; both must outlive it. Labels that the model lacks are ignored. */
typedef struct Featuriser Featuriser;

Featuriser *featuriser_create(const Model *model, const RuleSet *rules);
void featuriser_destroy(Featuriser *featuriser);

/* The result lives in `arena`. */
Features featuriser_run(Featuriser *featuriser, const Text *text, const Matches *matches, Arena *arena);
void featuriser_add_guidance(const Featuriser *featuriser, const Text *text, const Matches *matches,
                             Features *features, Arena *arena);

/* Asks for the memory of all but the words and their origins. */
void features_prefetch(const Features *features);

enum { WINDOW_TOKENS = 256 }; /* the most that the network reads at once */

/* A view of some of the tokens: without guidance, and with what of it lies among them. */
Features features_window(const Features *features, Range tokens);
Features features_guided_window(const Features *features, Range tokens, Arena *arena);

#endif
