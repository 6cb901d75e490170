/* How the network, the n-grams and the rules come to one answer.
 *
 *     logit_k = familiarity^doubt (network a_k + ngrams b_k + rules trust [the rules give k])
 */
#ifndef RETAG_MODEL_BLEND_H
#define RETAG_MODEL_BLEND_H

#include "rules/rules.h"

typedef enum {
    BLEND_NETWORK,
    BLEND_NGRAMS,
    BLEND_RULES,
    BLEND_DOUBT,
    BLEND_SLOT_RULES, /* added, times its rule's trust, to the tags of a span that the rules give */
    BLEND_SILENCE,    /* added to O at a word that no rule tags */
    BLEND_TAGGER,     /* times the linear tagger's logits */
    BLEND_COUNT,
} BlendPart;

/* What each part says of one text. */
typedef struct {
    const float *network, *ngrams; /* logits; `ngrams` may be NULL */
    int ruled;                     /* the rules' intent, or NONE */
    bool matched; /* a rule gave it, and not the default; such a text is not strange, whatever its words */
    float trust, familiarity;
} Opinions;

void blend_logits(float *logits, const double blend[BLEND_COUNT], const Opinions *opinions, int intents);

/* How far training bore out each rule, from 0 to 1. A rule is known by its line as written, so one that was
 * added or edited since is trusted in full. All zeros is empty. */
typedef struct {
    Dict rules;
    FloatVector values;
} Trust;

/* Rules are numbered as in the rule set, and `default` comes after the last. */
/* The caller frees the result. `kept` gets the share of the known rules that the set has. */
float *trust_by_rule(const Trust *trust, const RuleSet *rules, float *kept);
void trust_set(Trust *trust, const RuleSet *rules, int rule, float value);
void trust_free(Trust *trust);

#endif
