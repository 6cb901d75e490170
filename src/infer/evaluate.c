#include "infer/evaluate.h"

void evaluate(Metrics *metrics, const LabelOptions *options, const Example *examples, size_t count) {
    Labeller *labeller = labeller_create(options);
    for (size_t added = 0, scored = 0; added < count;) {
        labeller_add(labeller, examples[added++].text);
        if (added < count && !labeller_is_full(labeller))
            continue;
        int ready = 0;
        const Prediction *predictions = labeller_run(labeller, &ready);
        for (int i = 0; i < ready; i++, scored++)
            metrics_add(metrics, &examples[scored].labels, examples[scored].slots_known,
                        &predictions[i].labels);
    }
    labeller_destroy(labeller);
}
