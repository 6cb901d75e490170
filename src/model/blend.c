#include "model/blend.h"

#include <math.h>

/* A default wins by the rules' whole bonus, but is weak evidence: it is scaled to under this many logits. */
static const double DEFAULT_WORTH = 6;

/* A scale changes the confidence, and never the order of the intents. */
static double scale_of(const double blend[BLEND_COUNT], const Opinions *opinions) {
    const double bonus = opinions->ruled != NONE ? blend[BLEND_RULES] * (double)opinions->trust : 0;
    return opinions->matched ? 1
                             : pow(MAX((double)opinions->familiarity, 0.05), blend[BLEND_DOUBT]) *
                                   DEFAULT_WORTH / (DEFAULT_WORTH + bonus);
}

void blend_logits(float *logits, const double blend[BLEND_COUNT], const Opinions *opinions, int intents) {
    const double scale = scale_of(blend, opinions);
    const float network = (float)(scale * blend[BLEND_NETWORK]);
    const float ngrams = (float)(scale * blend[BLEND_NGRAMS]);
    for (int k = 0; k < intents; k++)
        logits[k] =
            network * opinions->network[k] + (opinions->ngrams != NULL ? ngrams * opinions->ngrams[k] : 0);
    if (opinions->ruled != NONE)
        logits[opinions->ruled] += (float)(scale * blend[BLEND_RULES]) * opinions->trust;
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
