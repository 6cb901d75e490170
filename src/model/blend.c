#include "model/blend.h"

#include <math.h>

#include "nn/layers.h"

static double trusted(double weight, float trust, double record) {
    return trust == 1 ? weight : weight * pow((double)trust, record);
}

/* A scale changes the confidence, and never the order of the intents. */
static double scale_of(const Blend *blend, const Opinions *opinions) {
    const double default_worth = 6;
    if (opinions->matched)
        return 1;
    const double scale = blend->weights[BLEND_UNMATCHED] *
                         pow(MAX((double)opinions->familiarity, 0.05), blend->weights[BLEND_DOUBT]);
    if (!blend->format_1 || opinions->ruled == NONE)
        return scale;
    return scale * default_worth / (default_worth + blend->weights[BLEND_RULES] * (double)opinions->trust);
}

static double bonus_of(const Blend *blend, const Opinions *opinions) {
    return opinions->matched || blend->format_1
               ? trusted(blend->weights[BLEND_RULES], opinions->trust, blend->weights[BLEND_RECORD])
               : blend->weights[BLEND_DEFAULT];
}

void blend_logits(float *logits, const Blend *blend, const Opinions *opinions, int intents) {
    const double scale = scale_of(blend, opinions);
    const float network = (float)(scale * blend->weights[BLEND_NETWORK]);
    const float ngrams = (float)(scale * blend->weights[BLEND_NGRAMS]);
    const float match = (float)(scale * blend->weights[BLEND_MATCH]);
    for (int k = 0; k < intents; k++)
        logits[k] =
            network * opinions->network[k] + (opinions->ngrams != NULL ? ngrams * opinions->ngrams[k] : 0);
    if (blend->weights[BLEND_BALANCE] != 0)
        kernels()->add_scaled(logits, opinions->balance, (float)(scale * blend->weights[BLEND_BALANCE]),
                              intents);
    for (int i = 0; i < bags_size(opinions->evidence, 0); i++) {
        const int id = bags_ids(opinions->evidence, 0)[i];
        if (id / intents == CHANNEL_MATCH || id / intents == CHANNEL_AGAINST)
            logits[id % intents] += id / intents == CHANNEL_MATCH ? match : -match;
    }
    if (opinions->ruled != NONE)
        logits[opinions->ruled] += (float)(scale * bonus_of(blend, opinions));
}

void blend_scale_intents(Blend *blend, double factor) {
    static const BlendPart TERMS[] = {BLEND_NETWORK, BLEND_NGRAMS,  BLEND_RULES,
                                      BLEND_MATCH,   BLEND_DEFAULT, BLEND_BALANCE};
    for (size_t i = 0; i < COUNT_OF(TERMS); i++)
        blend->weights[TERMS[i]] *= factor;
}

void blend_tags(float *const *scores, const Blend *blend, const RuledTags *ruled) {
    const double *weights = blend->weights;
    const int tags = 1 + 2 * ruled->labels;
    const float span = (float)weights[BLEND_SPAN];
    float trust = NAN;
    float bonus = 0; /* for that trust */
    for (int token = 0; token < ruled->length; token++) {
        float *score = scores[token];
        if (score == NULL)
            continue;
        const int count = bags_size(ruled->evidence, token);
        score[0] += (float)weights[BLEND_OUTSIDE] +
                    (count == 0 ? (float)weights[BLEND_SILENCE] * ruled->rules_kept : 0);
        for (int tag = 1; span != 0 && tag <= ruled->labels; tag++)
            score[tag] += span;
        if (count > 0 && ruled->trust[token] != trust) {
            trust = ruled->trust[token];
            bonus = (float)trusted(weights[BLEND_SLOT_RULES], trust, weights[BLEND_SLOT_RECORD]);
        }
        for (int i = 0; i < count; i++) {
            const int tag = bags_ids(ruled->evidence, token)[i] - CHANNEL_WINNER * tags;
            if (tag >= 0 && tag < tags)
                score[tag] += bonus;
        }
    }
}

float blend_silent_lead(const Blend *blend, float rules_kept) {
    const double *weights = blend->weights;
    return (float)(weights[BLEND_OUTSIDE] + weights[BLEND_SILENCE] * (double)rules_kept -
                   MAX(weights[BLEND_SPAN], 0));
}

static Str key_of(const RuleSet *rules, int rule, Buffer *scratch) {
    if ((size_t)rule < rules->rules.count)
        return rules->rules.items[rule].source;
    buffer_printf(scratch, "default: %s",
                  rules->default_intent != NONE ? dict_key(&rules->intents, rules->default_intent).data : "");
    return buffer_str(scratch);
}

float *trust_by_rule(const Trust *trust, const RuleSet *rules, float *kept) {
    int found = 0;
    float *values = NEW_ARRAY(float, rules->rules.count + 1);
    Buffer scratch = {0};
    for (int rule = 0; (size_t)rule <= rules->rules.count; rule++) {
        const int id = dict_find(&trust->rules, key_of(rules, rule, &scratch));
        values[rule] = id != NONE ? trust->values.items[id] : 1;
        found += id != NONE;
    }
    *kept = MIN((float)found / (float)MAX(trust->values.count, 1), 1);
    VECTOR_FREE(scratch);
    return values;
}

void trust_set(Trust *trust, const RuleSet *rules, int rule, float value) {
    Buffer scratch = {0};
    if ((size_t)dict_add(&trust->rules, key_of(rules, rule, &scratch)) == trust->values.count)
        VECTOR_PUSH(trust->values, value);
    VECTOR_FREE(scratch);
}

void trust_free(Trust *trust) {
    dict_free(&trust->rules);
    VECTOR_FREE(trust->values);
}
