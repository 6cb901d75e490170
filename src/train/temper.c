#include "train/temper.h"

#include <math.h>

#include "nn/layers.h"

enum { FEWEST_ROWS = 20, HALVINGS = 12 };
static const double WIDEST_SCALE = 8;

static double mean_doubt(const Blend *blend, const Cases *cases, bool matched) {
    float *logits = NEW_ARRAY(float, cases->intents);
    double total = 0;
    int rows = 0;
    for (size_t i = 0; i < cases->logged.count; i++) {
        const Opinions *opinions = &cases->logged.items[i].opinions;
        if (opinions->matched != matched)
            continue;
        blend_logits(logits, blend, opinions, cases->intents);
        nn_softmax(logits, cases->intents);
        total += 1 - (double)logits[kernels()->argmax(logits, cases->intents)];
        rows++;
    }
    free(logits);
    return rows >= FEWEST_ROWS ? total / rows : 0;
}

Doubts temper_measure(const Blend *blend, const Cases *cases) {
    return (Doubts){{mean_doubt(blend, cases, false), mean_doubt(blend, cases, true)}};
}

static Blend scaled(Blend blend, bool matched, double scale) {
    if (matched)
        blend_scale_intents(&blend, scale);
    blend.weights[BLEND_UNMATCHED] *= matched ? 1 / scale : scale;
    return blend;
}

void temper_blend(Blend *blend, const Cases *cases, Doubts wanted) {
    for (int matched = 0; matched < 2; matched++) {
        if (wanted.by_match[matched] == 0 || mean_doubt(blend, cases, matched) == 0)
            continue;
        double step = WIDEST_SCALE;
        for (int i = 0; i < HALVINGS; i++) {
            step = sqrt(step);
            const bool too_sure = mean_doubt(blend, cases, matched) < wanted.by_match[matched];
            *blend = scaled(*blend, matched, too_sure ? 1 / step : step);
        }
    }
}
