#include "model/tagger.h"

#include "base/utf8.h"
#include "kernel/kernel.h"
#include "model/shape.h"

enum {
    REACH = 2,
    PLACES = 2 * REACH + 1,
    SHAPE_VERBATIM = 3,
    SHORTEST = 2,
    LONGEST = 4,
    CACHE_BYTES = 16 << 20,
    LINE = MEMORY_ALIGNMENT / sizeof(float)
};

/* A key is a letter for its kind, a digit for the word's place, and the text. */
static void visit_feature(char kind, int offset, Str text, NgramVisitor *visit, void *context) {
    char key[2 + NGRAM_WORD_BYTES] = {kind, (char)('0' + REACH + offset)};
    memory_copy(key + 2, text.data, text.size);
    visit(context, NGRAM_WORDS, (Str){key, 2 + text.size});
}

/* What a word, `offset` places after a token, says of it. Beyond the ends of a text, words are empty. */
static void visit_word(Str word, int offset, NgramVisitor *visit, void *context) {
    char shape[SHAPE_BYTES];
    word = ngrams_clip(word);
    visit_feature('w', offset, word, visit, context);
    visit_feature('h', offset, word_shape(word, SHAPE_VERBATIM, shape), visit, context);
    const int characters = offset == 0 ? (int)utf8_length(word) : 0;
    for (int count = SHORTEST; count <= MIN(LONGEST, characters); count++) {
        visit_feature('p', 0, str_slice(word, 0, utf8_skip(word, 0, count)), visit, context);
        visit_feature('s', 0, str_after(word, utf8_skip(word, 0, characters - count)), visit, context);
    }
}

static Str word_at(const Str *words, int length, int token) {
    return token >= 0 && token < length ? words[token] : STR("");
}

void tagger_visit(const Str *words, int length, int token, NgramVisitor *visit, void *context) {
    for (int offset = -REACH; offset <= REACH; offset++)
        visit_word(word_at(words, length, token + offset), offset, visit, context);
}

/* A word's sums are kept: a row of logits for each place, and then each row's lead over O and its largest. */
struct TagScorer {
    const Ngrams *tagger;
    int tags, stride;
    float *target;
    WordCache sums;
};

TagScorer *tag_scorer_create(const Ngrams *tagger, int tags) {
    TagScorer *scorer = NEW(TagScorer);
    scorer->tagger = tagger;
    scorer->tags = tags;
    scorer->stride = ROUND_UP(tags, LINE);
    word_cache_init(&scorer->sums, PLACES * scorer->stride + LINE, CACHE_BYTES, 2 * PLACES);
    return scorer;
}

void tag_scorer_destroy(TagScorer *scorer) {
    if (scorer == NULL)
        return;
    word_cache_free(&scorer->sums);
    free(scorer);
}

static void add_row(const TagScorer *scorer, int row) {
    kernels()->add_scaled(scorer->target, scorer->tagger->weights.items + (size_t)row * (size_t)scorer->tags,
                          1, scorer->tags);
}

static void add_feature(void *context, NgramKind kind, Str key) {
    (void)kind;
    const TagScorer *scorer = context;
    const int id = dict_find(&scorer->tagger->keys, key);
    if (id != NONE)
        add_row(scorer, id);
}

static float *add_word(TagScorer *scorer, Str word, WordNumber number) {
    const Matrix sums = matrix_of(word_cache_add(&scorer->sums, number), PLACES, scorer->stride);
    for (int offset = -REACH; offset <= REACH; offset++) {
        scorer->target = matrix_row(sums, REACH + offset);
        visit_word(word, offset, add_feature, scorer);
        if (offset == 0)
            add_row(scorer, dict_count(&scorer->tagger->keys));
        const float top = kernels()->largest(scorer->target, scorer->tags);
        matrix_row(sums, PLACES)[REACH + offset] = top - scorer->target[0];
        matrix_row(sums, PLACES)[PLACES + REACH + offset] = top;
    }
    return sums.data;
}

static inline const float *sums_at(TagScorer *scorer, const Str *words, const WordNumber *numbers, int length,
                                   int token) {
    const WordNumber number = word_number_at(numbers, length, token);
    const float *kept = word_cache_find(&scorer->sums, number);
    return kept != NULL ? kept : add_word(scorer, word_at(words, length, token), number);
}

void tag_scorer_bound(TagScorer *scorer, const Str *words, const WordNumber *numbers, int length,
                      float *leads) {
    float partial[PLACES] = {0}; /* by place: of the token that has the last word there */
    for (int from = -REACH; from < length + REACH; from++) {
        word_cache_make_room(&scorer->sums, 1);
        const float *own = sums_at(scorer, words, numbers, length, from) + PLACES * scorer->stride;
        for (int place = PLACES - 1; place >= 0; place--)
            partial[place] = own[place] + (place > 0 ? partial[place - 1] : 0);
        if (from >= REACH)
            leads[from - REACH] = partial[PLACES - 1];
    }
}

float tag_scorer_bound_over(TagScorer *scorer, const Str *words, const WordNumber *numbers, int length,
                            int token, int tag) {
    float lead = 0;
    word_cache_make_room(&scorer->sums, PLACES);
    for (int place = 0; place < PLACES; place++) {
        const float *sums = sums_at(scorer, words, numbers, length, token + place - REACH);
        lead += sums[PLACES * scorer->stride + PLACES + place] - sums[place * scorer->stride + tag];
    }
    return lead;
}

void tag_scorer_add(TagScorer *scorer, const Str *words, const WordNumber *numbers, int length, int token,
                    float weight, float *scores) {
    const float weights[PLACES] = {weight, weight, weight, weight, weight};
    const float *rows[PLACES];
    word_cache_make_room(&scorer->sums, PLACES);
    for (int place = 0; place < PLACES; place++)
        rows[place] = sums_at(scorer, words, numbers, length, token + place - REACH) + place * scorer->stride;
    kernels()->add_rows(scores, rows, weights, PLACES, scorer->tags);
}

void tag_scorer_run(TagScorer *scorer, const Str *words, const WordNumber *numbers, int length, float weight,
                    float *const *scores) {
    for (int token = 0; token < length; token++)
        if (scores[token] != NULL)
            tag_scorer_add(scorer, words, numbers, length, token, weight, scores[token]);
}
