#include "model/reasons.h"

#include <math.h>

#include "nn/row_sum.h"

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
    for (size_t i = 0; i < reader->inputs.count; i += REASON_VIEWS)
        reader->heard.items[reader->inputs.items[i].row / REASON_VIEWS] = false;
    reader->inputs.count = 0;
    reader->turns = 0;
}

void reason_reader_add_words(ReasonReader *reader, const Reasons *reasons, const int *words, int count) {
    float shares[REASON_VIEWS];
    for (int view = 0; view < REASON_VIEWS; view++) {
        const double share = exp2(-reader->turns / HALF_LIVES[view]);
        shares[view] = share > FAINTEST ? (float)share : 0;
    }
    VECTOR_RESERVE(reader->inputs, reader->inputs.count + (size_t)count * REASON_VIEWS);
    for (int i = 0; i < count; i++) {
        const int word = words[i];
        ReasonInput *next = reader->inputs.items + reader->inputs.count; /* kept only if the word is new */
        for (int view = 0; view < REASON_VIEWS; view++)
            next[view] = (ReasonInput){word * REASON_VIEWS + view, reasons->idf.items[word] * shares[view]};
        reader->inputs.count += (size_t)!reader->heard.items[word] * REASON_VIEWS;
        reader->heard.items[word] = true;
    }
    reader->turns++;
}

void reason_reader_add(ReasonReader *reader, const Reasons *reasons, const Text *turn) {
    int *words = NEW_ARRAY(int, text_length(turn));
    int count = 0;
    for (int token = 0; token < text_length(turn); token++) {
        words[count] = dict_find(&reasons->words, text_key(turn, token));
        count += words[count] != NONE;
    }
    if (text_length(turn) > 0)
        reason_reader_add_words(reader, reasons, words, count);
    free(words);
}

void reason_reader_finish(ReasonReader *reader) {
    ReasonInput *inputs = reader->inputs.items;
    for (size_t view = 0; view < REASON_VIEWS; view++) {
        float squares = 0;
        for (size_t i = view; i < reader->inputs.count; i += REASON_VIEWS)
            squares += inputs[i].value * inputs[i].value;
        const float scale = squares > 0 ? 1 / sqrtf(squares) : 0;
        for (size_t i = view; i < reader->inputs.count; i += REASON_VIEWS)
            inputs[i].value *= scale;
    }
}

void reason_reader_free(ReasonReader *reader) {
    VECTOR_FREE(reader->inputs);
    VECTOR_FREE(reader->heard);
}

void reasons_score(const Reasons *reasons, const ReasonInput *inputs, size_t count, float *logits) {
    const Matrix weights =
        matrix_of(reasons->weights.items, reasons_rows(reasons), dict_count(&reasons->names));
    memory_copy(logits, matrix_row(weights, weights.rows - 1), (size_t)weights.columns * sizeof *logits);
    RowSum sum;
    row_sum_start(&sum, logits, weights.columns);
    for (size_t i = 0; i < count; i++)
        row_sum_add(&sum, matrix_row(weights, inputs[i].row), inputs[i].value);
    row_sum_settle(&sum);
}
