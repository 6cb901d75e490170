#include "topics/wordspace.h"

#include "base/counter.h"
#include "base/pulse.h"
#include "base/random.h"
#include "topics/vectors.h"

enum {
    SHORTEST_PIECE = 3,
    LONGEST_PIECE = 5,
    WORD_CHARACTERS = 24, /* that give pieces */
    WORD_LIMIT = 1 << 15, /* the commonest are learnt from, and so many vectors are kept at hand */
    FEATURE_LIMIT = 1 << 16,
    ITERATIONS = 4,
};
static const float PIECE_WEIGHT = 0.6F;

struct WordSpace {
    Dict features;
    FloatVector rarities; /* by feature */
    float unseen_rarity;
    Matrix directions; /* [feature][WORDSPACE_WIDTH] */

    Dict cached;         /* words */
    FloatVector vectors; /* [cached word][WORDSPACE_WIDTH] */
    FloatVector squares; /* by cached word: of its length before the projection */

    Dict bag;           /* the distinct words of one passage */
    FloatVector counts; /* by word of the bag */
    Buffer marked;
    StrVector pieces;
};

static void count_word(WordSpace *space, Str word, float weight) {
    const size_t id = (size_t)dict_add(&space->bag, word);
    if (id == space->counts.count)
        VECTOR_PUSH(space->counts, 0);
    space->counts.items[id] += weight;
}

/* In a script without spaces, pairs of characters stand in for words. */
static void fill_bag(WordSpace *space, const PassageWords *passage) {
    dict_clear(&space->bag);
    space->counts.count = 0;
    for (size_t i = 0; i < passage->words.count; i++) {
        const PassageWord *word = &passage->words.items[i];
        count_word(space, passage_phrase(passage, i, i), word->weight);
        if (word->unspaced && word->follows)
            count_word(space, passage_phrase(passage, i - 1, i), word->weight);
    }
    for (size_t i = 0; i < space->counts.count; i++)
        space->counts.items[i] = (float)log1p((double)space->counts.items[i]);
}

/* The word itself comes first. */
static const StrVector *list_features(WordSpace *space, Str word) {
    space->marked.count = space->pieces.count = 0;
    buffer_append(&space->marked, STR("=<"));
    buffer_append(&space->marked, word);
    buffer_push(&space->marked, '>');
    const Str marked = buffer_str(&space->marked);
    VECTOR_PUSH(space->pieces, marked);
    size_t starts[WORD_CHARACTERS + 1] = {1};
    int count = 0;
    for (size_t at = 1; at < marked.size && count < WORD_CHARACTERS; starts[++count] = at)
        utf8_next(marked, &at);
    for (int length = SHORTEST_PIECE; length <= LONGEST_PIECE; length++)
        for (int i = 0; i + length <= count; i++)
            VECTOR_PUSH(space->pieces, str_slice(marked, starts[i], starts[i + length]));
    return &space->pieces;
}

/* Appends a row for the word's known features. Returns the square of its length with the unknown ones. */
static float weigh_features(WordSpace *space, Str word, SparseRows *rows) {
    const StrVector *features = list_features(space, word);
    float square = 0;
    for (size_t i = 0; i < features->count; i++) {
        const int id = dict_find(&space->features, features->items[i]);
        const float value =
            (i > 0 ? PIECE_WEIGHT : 1) * (id != NONE ? space->rarities.items[id] : space->unseen_rarity);
        square += value * value;
        if (id != NONE)
            VECTOR_PUSH(rows->entries, (SparseEntry){id, value});
    }
    VECTOR_PUSH(rows->ends, rows->entries.count);
    return square;
}

/* Fills `words` with the commonest, and `passages` with each specimen's counts of them. */
static void count_words(WordSpace *space, const TopicSample *sample, Dict *words, SparseRows *passages) {
    PassageWords split = {0};
    Counter all = {.limit = 8 * WORD_LIMIT};
    for (int i = 0; i < sample_size(sample); i++) {
        passage_split(&split, sample->specimens.items[i].text);
        fill_bag(space, &split);
        for (int w = 0; w < dict_count(&space->bag); w++)
            counter_add(&all, dict_key(&space->bag, w), 1);
    }
    int *order = counts_rank(all.counts.items, all.counts.count);
    for (size_t i = 0; i < MIN(all.counts.count, WORD_LIMIT); i++)
        dict_add(words, dict_key(&all.keys, order[i]));
    for (int i = 0; i < sample_size(sample); i++) {
        passage_split(&split, sample->specimens.items[i].text);
        fill_bag(space, &split);
        for (int w = 0; w < dict_count(&space->bag); w++) {
            const int id = dict_find(words, dict_key(&space->bag, w));
            if (id != NONE)
                VECTOR_PUSH(passages->entries, (SparseEntry){id, space->counts.items[w]});
        }
        VECTOR_PUSH(passages->ends, passages->entries.count);
    }
    free(order);
    counter_free(&all);
    passage_words_free(&split);
}

/* For rows, the root of the usual weight: the rarest words are names and slips, which say little of a topic.
 * For calls, one that falls to nothing: most of a call is what every call has. */
static float rarity(int64_t passages, int64_t all, double share_of_calls) {
    const double of_rows = sqrt(1 + log((double)(1 + all) / (double)(1 + passages)));
    return (float)(of_rows + share_of_calls * (log((double)(1 + all) / (double)passages) - of_rows));
}

/* Keeps the features that more than one passage has. */
static void choose_features(WordSpace *space, const TopicSample *sample, const Dict *words,
                            const SparseRows *passages) {
    Dict all = {0};
    SparseRows parts = sparse_create();
    for (int w = 0; w < dict_count(words); w++) {
        const StrVector *features = list_features(space, dict_key(words, w));
        for (size_t i = 0; i < features->count; i++)
            VECTOR_PUSH(parts.entries, (SparseEntry){dict_add(&all, features->items[i]), 1});
        VECTOR_PUSH(parts.ends, parts.entries.count);
    }
    int64_t *counts = NEW_ARRAY(int64_t, dict_count(&all) + 1);
    size_t *latest = NEW_ARRAY(size_t, dict_count(&all) + 1); /* passage, from 1 */
    for (size_t row = 0; row < passages->ends.count; row++)
        for (size_t i = sparse_row_start(passages, row); i < passages->ends.items[row]; i++) {
            const size_t word = (size_t)passages->entries.items[i].column;
            for (size_t f = sparse_row_start(&parts, word); f < parts.ends.items[word]; f++) {
                const int feature = parts.entries.items[f].column;
                counts[feature] +=
                    latest[feature] <= row ? MIN(specimen_count(&sample->specimens.items[row]), 2) : 0;
                latest[feature] = row + 1;
            }
        }
    const double calls = (double)sample_share_of_calls(sample);
    int64_t total = 0;
    for (int i = 0; i < sample_size(sample); i++)
        total += MIN(specimen_count(&sample->specimens.items[i]), 2);
    int *order = counts_rank(counts, (size_t)dict_count(&all));
    for (int i = 0; i < MIN(dict_count(&all), FEATURE_LIMIT) && counts[order[i]] > 1; i++) {
        dict_add(&space->features, dict_key(&all, order[i]));
        VECTOR_PUSH(space->rarities, rarity(counts[order[i]], total, calls));
    }
    space->unseen_rarity = rarity(1, total, calls);
    free(order);
    free(latest);
    free(counts);
    sparse_free(&parts);
    dict_free(&all);
}

static void scale_passages(SparseRows *passages, const FloatVector *squares) {
    for (size_t row = 0; row < passages->ends.count; row++) {
        SparseEntry *entries = passages->entries.items;
        float square = 0;
        for (size_t i = sparse_row_start(passages, row); i < passages->ends.items[row]; i++)
            square += entries[i].value * entries[i].value * squares->items[entries[i].column];
        for (size_t i = sparse_row_start(passages, row); i < passages->ends.items[row]; i++)
            entries[i].value /= sqrtf(square);
    }
}

/* Subspace iteration on X = passages parts. Cosines need only the span of the singular vectors. */
static void find_directions(Matrix directions, const SparseRows *passages, const SparseRows *parts) {
    const Matrix by_word = matrix_create((int)parts->ends.count, WORDSPACE_WIDTH);
    const Matrix by_passage = matrix_create((int)passages->ends.count, WORDSPACE_WIDTH);
    Random random = {1};
    for (int row = 0; row < by_passage.rows; row++)
        for (int i = 0; i < WORDSPACE_WIDTH; i++)
            matrix_row(by_passage, row)[i] =
                by_passage.rows > WORDSPACE_WIDTH ? random_uniform(&random) - 0.5F : (float)(i == row);
    for (int step = 0; step < ITERATIONS; step++) {
        if (step > 0) {
            sparse_multiply(by_word, parts, directions, false);
            sparse_multiply(by_passage, passages, by_word, false);
        }
        sparse_multiply(by_word, passages, by_passage, true);
        sparse_multiply(directions, parts, by_word, true);
        matrix_orthonormalise(directions);
        pulse_beat();
    }
    free(by_passage.data);
    free(by_word.data);
}

WordSpace *wordspace_learn(const TopicSample *sample) {
    WordSpace *space = NEW(WordSpace);
    Dict words = {0};
    SparseRows passages = sparse_create(); /* [specimen][word] */
    SparseRows parts = sparse_create();    /* [word][feature] */
    FloatVector squares = {0};
    VECTOR_RESERVE(squares, 1);
    count_words(space, sample, &words, &passages);
    choose_features(space, sample, &words, &passages);
    for (int w = 0; w < dict_count(&words); w++)
        VECTOR_PUSH(squares, weigh_features(space, dict_key(&words, w), &parts));
    scale_passages(&passages, &squares);
    space->directions = matrix_create(dict_count(&space->features), WORDSPACE_WIDTH);
    find_directions(space->directions, &passages, &parts);
    VECTOR_FREE(squares);
    sparse_free(&parts);
    sparse_free(&passages);
    dict_free(&words);
    return space;
}

void wordspace_destroy(WordSpace *space) {
    if (space == NULL)
        return;
    dict_free(&space->features);
    VECTOR_FREE(space->rarities);
    free(space->directions.data);
    dict_free(&space->cached);
    VECTOR_FREE(space->vectors);
    VECTOR_FREE(space->squares);
    dict_free(&space->bag);
    VECTOR_FREE(space->counts);
    VECTOR_FREE(space->marked);
    VECTOR_FREE(space->pieces);
    free(space);
}

static size_t cache_word(WordSpace *space, Str word) {
    if (dict_count(&space->cached) == WORD_LIMIT) {
        dict_clear(&space->cached);
        space->squares.count = 0;
    }
    const size_t id = (size_t)dict_add(&space->cached, word);
    if (id == space->squares.count) {
        SparseRows parts = sparse_create();
        VECTOR_PUSH(space->squares, weigh_features(space, word, &parts));
        VECTOR_RESIZE(space->vectors, (id + 1) * WORDSPACE_WIDTH);
        sparse_multiply(matrix_of(space->vectors.items + id * WORDSPACE_WIDTH, 1, WORDSPACE_WIDTH), &parts,
                        space->directions, false);
        sparse_free(&parts);
    }
    return id;
}

float wordspace_embed(WordSpace *space, const PassageWords *passage, float *vector) {
    float square = 0;
    memset(vector, 0, WORDSPACE_WIDTH * sizeof *vector);
    fill_bag(space, passage);
    for (int w = 0; w < dict_count(&space->bag); w++) {
        const size_t id = cache_word(space, dict_key(&space->bag, w));
        const float count = space->counts.items[w];
        kernels()->add_scaled(vector, space->vectors.items + id * WORDSPACE_WIDTH, count, WORDSPACE_WIDTH);
        square += count * count * space->squares.items[id];
    }
    const float length = vector_normalise(vector, WORDSPACE_WIDTH);
    return square > 0 ? MIN(length / sqrtf(square), 1) : 0;
}
