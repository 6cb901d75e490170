/* From a word to rows of the word table: one for `other`, one for each known word, then the buckets
 * of hashed trigrams, then the words of context. Saved models depend on these hashes, so they must never
 * change. */
#include "model/model.h"
#include "model/shape.h"

enum { ROW_OTHER = 0, TRIGRAM_LIMIT = 48, SHAPE_VERBATIM = 1, SHAPE_SEED = 4 };

static int bucket_count(const Model *model) {
    const int input = model->settings.input;
    return input == INPUT_WORDS || input == INPUT_HASHING ? model->settings.buckets : 0;
}

int model_context_row(const Model *model, int id) {
    return 1 + dict_count(&model->words) + bucket_count(model) + id;
}

int model_word_table_rows(const Model *model) {
    return model_context_row(model, dict_count(&model->context_words));
}

static void add_bucket(const Model *model, Str piece, uint64_t kind, IntVector *rows) {
    VECTOR_PUSH(*rows,
                1 + dict_count(&model->words) + (int)(str_hash(piece, kind) % (uint64_t)bucket_count(model)));
}

/* Each character with its neighbours. The hash's seed marks the ends of the word. */
static void add_trigrams(const Model *model, Str word, IntVector *rows) {
    size_t before = 0;
    size_t position = 0;
    for (int count = 0; position < word.size && count < TRIGRAM_LIMIT; count++) {
        const size_t next = utf8_skip(word, position, 1);
        add_bucket(model, str_slice(word, before, utf8_skip(word, next, 1)),
                   (position == 0) + 2U * (next == word.size), rows);
        before = position;
        position = next;
    }
}

void model_word_rows(const Model *model, Str word, WordSight sight, IntVector *rows) {
    const int input = model->settings.input;
    const int id = sight != WORD_PLAIN ? NONE : dict_find(&model->words, word);
    if (id != NONE) {
        VECTOR_PUSH(*rows, model_word_row(id));
        return;
    }
    if (input == INPUT_WORDS || input == INPUT_OTHER)
        VECTOR_PUSH(*rows, ROW_OTHER);
    if (sight == WORD_HIDDEN)
        return;
    if (input == INPUT_WORDS || input == INPUT_HASHING)
        add_trigrams(model, word, rows);
    char shape[SHAPE_BYTES];
    if (input == INPUT_WORDS)
        add_bucket(model, word_shape(word, SHAPE_VERBATIM, shape), SHAPE_SEED, rows);
}
