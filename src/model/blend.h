/* How the network, the linear models and the rules come to one answer. With trust t in the rule that wins,
 *
 *     intent k:  familiarity^doubt (network a_k + ngrams b_k + balance c_k + match m_k
 *                                   + rules t^record [a rule gives k] + default [the default gives k])
 *     tag k:     a_k + tagger b_k + slot_rules t^slot_record [a rule gives k] + span [k starts a span]
 *                + (outside + silence [no rule tags the word]) [k is O]
 *
 * where m_k is 1 if any rule for k matched, less 1 if one against it did. */
#ifndef RETAG_MODEL_BLEND_H
#define RETAG_MODEL_BLEND_H

#include "nn/bags.h"
#include "rules/rules.h"

/* Model files hold them in this order. */
typedef enum {
    BLEND_NETWORK,
    BLEND_NGRAMS,
    BLEND_RULES,
    BLEND_DOUBT,
    BLEND_SLOT_RULES,
    BLEND_SILENCE,
    BLEND_TAGGER,
    BLEND_RECORD, /* format 1 ends before this */
    BLEND_MATCH,
    BLEND_DEFAULT,
    BLEND_UNMATCHED,
    BLEND_BALANCE,
    BLEND_SLOT_RECORD,
    BLEND_OUTSIDE,
    BLEND_SPAN,
    BLEND_COUNT,
} BlendPart;

typedef struct {
    double weights[BLEND_COUNT];
    int64_t intent_rows, slot_rows; /* how many labelled rows they were fitted to */
    bool format_1;                  /* its default counts as a rule, and scales the logits down */
} Blend;

/* What each part says of one text's intent. */
typedef struct {
    const float *network, *ngrams; /* logits; `ngrams` may be NULL */
    const float *balance;          /* c: the log of how much commoner each intent is than in training */
    Bags evidence;                 /* one bag, as in Features */
    int ruled;                     /* the rules' intent, or NONE */
    bool matched; /* a rule gave it, and not the default; such a text is not strange, whatever its words */
    float trust, familiarity;
} Opinions;

void blend_logits(float *logits, const Blend *blend, const Opinions *opinions, int intents);
void blend_scale_intents(Blend *blend, double factor); /* multiplies those logits */

/* What the rules say of one text's slots. The members are those of Features. */
typedef struct {
    int length, labels;
    Bags evidence;
    const float *trust;
    float rules_kept;
} RuledTags;

/* `scores` has a row for each token, which holds the network's and the tagger's terms. It adds the others,
 * and passes over a row that is NULL. */
void blend_tags(float *const *scores, const Blend *blend, const RuledTags *ruled);

/* The least that it adds to O's lead over any other tag, at a token that no rule tags. */
float blend_silent_lead(const Blend *blend, float rules_kept);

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
