#include "train/temper.h"

#include <math.h>

#include "nn/layers.h"

enum { FEWEST_ROWS = 20, HALVINGS = 12 };
static const double WIDEST_SCALE = 8;

/* NaN for too few rows. */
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
    return rows >= FEWEST_ROWS ? total / rows : (double)NAN;
}

/* So many labelled rows cannot show that errors are rarer than one in as many. */
Doubts temper_measure(const Blend *blend, const Cases *cases) {
    const double least = cases->labelled.count > 0 ? 1 / ((double)cases->labelled.count + 2) : 0;
    return (Doubts){
        {fmax(mean_doubt(blend, cases, false), least), fmax(mean_doubt(blend, cases, true), least)}};
}

static Blend scaled(Blend blend, bool matched, double scale) {
    if (matched)
        blend_scale_intents(&blend, scale);
    blend.weights[BLEND_UNMATCHED] *= matched ? 1 / scale : scale;
    return blend;
}

void temper_blend(Blend *blend, const Cases *cases, Doubts wanted) {
    for (int matched = 0; matched < 2; matched++) {
        const double doubt = mean_doubt(blend, cases, matched);
        double step = WIDEST_SCALE;
        for (int i = 0; i < HALVINGS && doubt < wanted.by_match[matched]; i++) {
            step = sqrt(step);
            const bool too_sure = mean_doubt(blend, cases, matched) < wanted.by_match[matched];
            *blend = scaled(*blend, matched, too_sure ? 1 / step : step);
        }
    }
}
