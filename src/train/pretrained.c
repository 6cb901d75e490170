#include "train/pretrained.h"

#include "base/log.h"

/* The words of all the job's examples are sought, so that one load serves every choice of shots. */
bool pretrained_load(WordVectors *vectors, const TrainJob *job, const Dict *words, Error *error) {
    const Settings *settings = &job->settings;
    if (word_vectors_cover(vectors, settings->vectors, settings->vectors_limit, words))
        return true;
    Dict sought = {0};
    Text text = {0};
    for (int i = 0; i < job->train->rows; i++) {
        text_set(&text, batch_text(job->train, COLUMN_TEXT, i));
        for (int token = 0; token < text_length(&text); token++)
            dict_add(&sought, text_key(&text, token));
    }
    text_free(&text);
    return word_vectors_load(vectors, settings->vectors, settings->vectors_limit, &sought, error);
}

Range pretrained_add_words(Model *model, const WordVectors *vectors, const Dict *words, int leading) {
    const int first = model_word_row(dict_count(&model->words));
    int found = 0;
    for (int id = 0; id < dict_count(&vectors->words); id++) {
        const Str word = dict_key(&vectors->words, id);
        const bool trained = dict_find(words, word) != NONE;
        found += trained;
        if (trained || id < leading)
            dict_add(&model->words, word);
    }
    model->settings.embedding = vectors->width;
    const Range rows = {first, model_word_row(dict_count(&model->words))};
    if (vectors->path == NULL)
        return rows;
    log_info("%s: kept %d vectors of size %d, which cover %d of the %d training words", vectors->path,
             rows.end - rows.start, vectors->width, found, dict_count(words));
    if (found == 0)
        log_warning("%s has none of the training words; check that it is for this language", vectors->path);
    return rows;
}

void pretrained_set_rows(Model *model, const WordVectors *vectors, Range rows) {
    const Matrix table = model_matrix(model, model->weights.words);
    for (int row = rows.start; row < rows.end; row++) {
        const int id = dict_find(&vectors->words, dict_key(&model->words, row - model_word_row(0)));
        memory_copy(matrix_row(table, row), word_vectors_row(vectors, id),
                    (size_t)table.columns * sizeof(float));
    }
}

void pretrained_freeze(Gradients *gradients, const Model *model, Range rows) {
    const Matrix table = parameter_in(&model->parameters, model->weights.words, gradients->values);
    size_t kept = 0;
    for (size_t i = 0; i < gradients->rows.count; i++) {
        const int row = gradients->rows.items[i];
        if (row >= rows.start && row < rows.end)
            memset(matrix_row(table, row), 0, (size_t)table.columns * sizeof(float));
        else
            gradients->rows.items[kept++] = row;
    }
    gradients->rows.count = kept;
}
