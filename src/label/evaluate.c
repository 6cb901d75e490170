#include "label/evaluate.h"

static size_t row_at(const int *rows, size_t index) {
    return rows != NULL ? (size_t)rows[index] : index;
}

void predict_examples(Labeller *labeller, const Example *examples, const int *rows, size_t count,
                      PredictionVisitor *visit, void *context) {
    for (size_t added = 0, visited = 0; added < count;) {
        labeller_add(labeller, examples[row_at(rows, added++)].text);
        if (added < count && !labeller_is_full(labeller))
            continue;
        int ready = 0;
        const Prediction *predictions = labeller_run(labeller, &ready);
        for (int i = 0; i < ready; i++)
            visit(context, row_at(rows, visited++), &predictions[i]);
    }
}

typedef struct {
    Metrics *metrics;
    const Example *examples;
} Scorer;

static void score(void *context, size_t row, const Prediction *prediction) {
    const Scorer *scorer = context;
    const Example *example = &scorer->examples[row];
    metrics_add(scorer->metrics, &example->labels, example->slots_known, &prediction->labels);
}

void evaluate(Metrics *metrics, const LabelOptions *options, const Example *examples, size_t count) {
    Labeller *labeller = labeller_create(options);
    predict_examples(labeller, examples, NULL, count, score, &(Scorer){metrics, examples});
    labeller_destroy(labeller);
}
