#include "model/reasons.h"

#include <math.h>

#include "kernel/kernel.h"

/* In turns. Saved models depend on them. */
static const double HALF_LIVES[REASON_VIEWS] = {INFINITY, 4, 1};
static const double FAINTEST = 1e-6; /* a word's share of a view is then 0, and never a slow subnormal */

void reasons_free(Reasons *reasons) {
    dict_free(&reasons->names);
    dict_free(&reasons->words);
    VECTOR_FREE(reasons->idf);
    VECTOR_FREE(reasons->weights);
}

void reason_reader_start(ReasonReader *reader, const Reasons *reasons) {
    if (reader->heard.count == 0)
        VECTOR_ZERO(reader->heard, dict_count(&reasons->words));
    for (size_t i = 0; i < reader->inputs.count; i++)
        reader->heard.items[reader->inputs.items[i].row / REASON_VIEWS] = false;
    reader->inputs.count = 0;
    reader->turns = 0;
}

void reason_reader_add(ReasonReader *reader, const Reasons *reasons, const Text *turn) {
    float shares[REASON_VIEWS];
    for (int view = 0; view < REASON_VIEWS; view++) {
        const double share = exp2(-reader->turns / HALF_LIVES[view]);
        shares[view] = share > FAINTEST ? (float)share : 0;
    }
    for (int token = 0; token < text_length(turn); token++) {
        const int word = dict_find(&reasons->words, text_key(turn, token));
        if (word == NONE || reader->heard.items[word])
            continue;
        reader->heard.items[word] = true;
        for (int view = 0; view < REASON_VIEWS && shares[view] > 0; view++)
            VECTOR_PUSH(reader->inputs,
                        (ReasonInput){word * REASON_VIEWS + view, reasons->idf.items[word] * shares[view]});
    }
    reader->turns += text_length(turn) > 0;
}

void reason_reader_finish(ReasonReader *reader) {
    ReasonInput *inputs = reader->inputs.items;
    float lengths[REASON_VIEWS] = {0};
    for (size_t i = 0; i < reader->inputs.count; i++)
        lengths[inputs[i].row % REASON_VIEWS] += inputs[i].value * inputs[i].value;
    for (int view = 0; view < REASON_VIEWS; view++)
        lengths[view] = sqrtf(lengths[view]);
    for (size_t i = 0; i < reader->inputs.count; i++)
        inputs[i].value /= lengths[inputs[i].row % REASON_VIEWS];
}

void reason_reader_free(ReasonReader *reader) {
    VECTOR_FREE(reader->inputs);
    VECTOR_FREE(reader->heard);
}

void reasons_score(const Reasons *reasons, const ReasonInput *inputs, size_t count, float *logits) {
    const Kernels *set = kernels();
    const Matrix weights =
        matrix_of(reasons->weights.items, reasons_rows(reasons), dict_count(&reasons->names));
    memory_copy(logits, matrix_row(weights, weights.rows - 1), (size_t)weights.columns * sizeof *logits);
    for (size_t i = 0; i < count; i++)
        set->add_scaled(logits, matrix_row(weights, inputs[i].row), inputs[i].value, weights.columns);
}
