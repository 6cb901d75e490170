#include "model/ngrams.h"

#include <math.h>

#include "base/utf8.h"
#include "nn/row_sum.h"

enum { SHORTEST = 2, LONGEST = 5, CACHE_BYTES = 16 << 20, PAIR_BITS = 15 };
enum { OWN_KINDS = NGRAM_PREVIOUS, NEIGHBOURS = NGRAM_KINDS - OWN_KINDS, UNSOUGHT = NONE - 1 };

void ngrams_free(Ngrams *ngrams) {
    dict_free(&ngrams->keys);
    VECTOR_FREE(ngrams->idf);
    VECTOR_FREE(ngrams->weights);
}

/* Words hold no spaces, so the spellings cannot meet: `w`, `v w`, `<space><space>run`, `<tab>id`, and
 * `<tab><id`, `<tab>>id` and `<tab>=id` for the neighbours. */
typedef struct {
    char data[2 * NGRAM_WORD_BYTES + 4];
    size_t size;
} Key;

Str ngrams_clip(Str word) {
    if (word.size > NGRAM_WORD_BYTES)
        word.size = utf8_valid_prefix((Str){word.data, NGRAM_WORD_BYTES});
    return word;
}

static Str join(Key *key, Str first, Str second) {
    memory_copy(key->data, first.data, first.size);
    key->data[first.size] = ' ';
    memory_copy(key->data + first.size + 1, second.data, second.size);
    key->size = first.size + 1 + second.size;
    return (Str){key->data, key->size};
}

/* The pair that ends at `token`; there is one with nothing at each end of the text. */
static Str pair_at(Key *key, const Str *words, int length, int token) {
    return join(key, token > 0 ? ngrams_clip(words[token - 1]) : STR(""),
                token < length ? ngrams_clip(words[token]) : STR(""));
}

static void visit_characters(Str word, NgramVisitor *visit, void *context) {
    Key padded;
    Key key;
    join(&padded, STR(""), word);
    padded.data[padded.size++] = ' ';
    const Str text = {padded.data, padded.size};
    for (size_t start = 0; start < text.size; start = utf8_skip(text, start, 1)) {
        size_t end = utf8_skip(text, start, SHORTEST - 1);
        for (int count = SHORTEST; count <= LONGEST && end < text.size; count++) {
            end = utf8_skip(text, end, 1);
            visit(context, NGRAM_CHARACTERS, join(&key, STR(" "), str_slice(text, start, end)));
        }
    }
}

/* The id's digits go backwards. */
static Str id_key(Key *key, NgramKind kind, int id) {
    const char side = (char)(kind == NGRAM_PREVIOUS ? '<' : kind == NGRAM_NEXT ? '>' : '=');
    *key = (Key){{'\t', side}, kind == NGRAM_RULES ? 1 : 2};
    for (; id > 0; id /= 10)
        key->data[key->size++] = (char)('0' + id % 10);
    return (Str){key->data, key->size};
}

static void visit_bag(Bags bags, int bag, NgramKind kind, NgramVisitor *visit, void *context) {
    Key key;
    for (int i = 0; i < bags_size(bags, bag); i++)
        visit(context, kind, id_key(&key, kind, bags_ids(bags, bag)[i]));
}

void ngrams_visit(const Str *words, int length, Bags evidence, Bags neighbours, NgramVisitor *visit,
                  void *context) {
    Key key;
    visit_bag(evidence, 0, NGRAM_RULES, visit, context);
    for (int side = 0; side < NEIGHBOURS; side++)
        visit_bag(neighbours, side, (NgramKind)(OWN_KINDS + side), visit, context);
    for (int token = 0; token <= length; token++)
        visit(context, NGRAM_WORDS, pair_at(&key, words, length, token));
    for (int token = 0; token < length; token++) {
        visit(context, NGRAM_WORDS, ngrams_clip(words[token]));
        visit_characters(ngrams_clip(words[token]), visit, context);
    }
}

typedef struct {
    WordNumber first, second;
    int id; /* its n-gram, or NONE */
    bool filled;
} WordPair;

/* A sum holds, for each of a text's own kinds, the weighted rows and then the squares; then the idf of the
 * known words and of all. Each word's own sum is kept, since only the pairs differ from text to text. */
struct NgramScorer {
    const Ngrams *ngrams;
    int intents, width;
    float rarest; /* the idf of an unknown word */
    float *target;
    WordCache word_sums;
    FloatVector sum;
    IntVector numbered[NGRAM_KINDS]; /* by piece of evidence, or context word: its n-gram, NONE or UNSOUGHT */
    WordPair pairs[1 << PAIR_BITS];  /* the last one seen with each hash */
};

NgramScorer *ngram_scorer_create(const Ngrams *ngrams, int intents) {
    NgramScorer *scorer = NEW(NgramScorer);
    scorer->ngrams = ngrams;
    scorer->intents = intents;
    scorer->width = ROUND_UP(OWN_KINDS * (intents + 1) + 2, 8);
    word_cache_init(&scorer->word_sums, scorer->width, CACHE_BYTES, WAITING_ROWS);
    for (size_t i = 0; i < ngrams->idf.count; i++)
        scorer->rarest = MAX(scorer->rarest, ngrams->idf.items[i]);
    return scorer;
}

void ngram_scorer_destroy(NgramScorer *scorer) {
    if (scorer == NULL)
        return;
    word_cache_free(&scorer->word_sums);
    VECTOR_FREE(scorer->sum);
    for (int kind = 0; kind < NGRAM_KINDS; kind++)
        VECTOR_FREE(scorer->numbered[kind]);
    free(scorer);
}

static const float *weights_of(const NgramScorer *scorer, int id) {
    return scorer->ngrams->weights.items + (size_t)id * (size_t)scorer->intents;
}

static void add_id(const NgramScorer *scorer, NgramKind kind, int id) {
    if (id == NONE)
        return;
    const float idf = scorer->ngrams->idf.items[id];
    float *part = scorer->target + (int)kind * (scorer->intents + 1);
    kernels()->add_scaled(part, weights_of(scorer, id), idf, scorer->intents);
    part[scorer->intents] += idf * idf;
}

/* The same for a RowSum, whose squares follow it. */
static inline void gather_id(const NgramScorer *scorer, RowSum *sum, int id) {
    if (id == NONE)
        return;
    const float idf = scorer->ngrams->idf.items[id];
    row_sum_add(sum, weights_of(scorer, id), idf);
    sum->sum[scorer->intents] += idf * idf;
}

static void add_ngram(void *context, NgramKind kind, Str key) {
    const NgramScorer *scorer = context;
    add_id(scorer, kind, dict_find(&scorer->ngrams->keys, key));
}

static const float *word_sum(NgramScorer *scorer, Str word, WordNumber number) {
    const float *kept = word_cache_find(&scorer->word_sums, number);
    if (kept != NULL)
        return kept;
    word = ngrams_clip(word);
    scorer->target = word_cache_add(&scorer->word_sums, number);
    add_ngram(scorer, NGRAM_WORDS, word);
    visit_characters(word, add_ngram, scorer);
    const float idf = sqrtf(scorer->target[scorer->intents]);
    scorer->target[scorer->width - 2] = idf;
    scorer->target[scorer->width - 1] = idf > 0 ? idf : scorer->rarest;
    return scorer->target;
}

static WordPair *pair_place(NgramScorer *scorer, WordNumber first, WordNumber second) {
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    return &scorer->pairs[(first * golden_ratio + second) * golden_ratio >> (64 - PAIR_BITS)];
}

/* The n-gram of pair_at, or NONE. */
static int pair_id(NgramScorer *scorer, const Str *words, const WordNumber *numbers, int length, int token) {
    const WordNumber first = word_number_at(numbers, length, token - 1);
    const WordNumber second = word_number_at(numbers, length, token);
    WordPair *pair = pair_place(scorer, first, second);
    if (!pair->filled || pair->first != first || pair->second != second) {
        Key key;
        *pair = (WordPair){first, second,
                           dict_find(&scorer->ngrams->keys, pair_at(&key, words, length, token)), true};
    }
    return pair->id;
}

static int numbered_id(NgramScorer *scorer, NgramKind kind, int number) {
    IntVector *ids = &scorer->numbered[kind];
    Key key;
    while (ids->count <= (size_t)number)
        VECTOR_PUSH(*ids, UNSOUGHT);
    if (ids->items[number] == UNSOUGHT)
        ids->items[number] = dict_find(&scorer->ngrams->keys, id_key(&key, kind, number));
    return ids->items[number];
}

void ngram_scorer_sum_words(NgramScorer *scorer, NgramKind kind, const int *words, int count, float *sum) {
    RowSum rows;
    row_sum_start(&rows, memset(sum, 0, (size_t)(scorer->intents + 1) * sizeof *sum), scorer->intents);
    for (int i = 0; i < count; i++)
        gather_id(scorer, &rows, numbered_id(scorer, kind, words[i]));
    row_sum_settle(&rows);
}

void ngram_scorer_add_sum(const NgramScorer *scorer, const float *sum, float *logits) {
    if (sum[scorer->intents] > 0)
        kernels()->add_scaled(logits, sum, 1 / sqrtf(sum[scorer->intents]), scorer->intents);
}

float ngram_scorer_run(NgramScorer *scorer, const Str *words, const WordNumber *numbers, int length,
                       Bags evidence, float *logits) {
    const int intents = scorer->intents;
    VECTOR_ZERO(scorer->sum, scorer->width);
    float *sum = scorer->sum.items;
    RowSum rows;
    row_sum_start(&rows, sum, scorer->width);
    for (int token = 0; token < length; token++) {
        __builtin_prefetch(pair_place(scorer, word_number_at(numbers, length, token - 1), numbers[token]));
        if (rows.waiting == 0)
            word_cache_make_room(&scorer->word_sums, WAITING_ROWS);
        row_sum_add(&rows, word_sum(scorer, words[token], numbers[token]), 1);
    }
    row_sum_settle(&rows);
    scorer->target = sum;
    for (int i = 0; i < bags_size(evidence, 0); i++)
        add_id(scorer, NGRAM_RULES, numbered_id(scorer, NGRAM_RULES, bags_ids(evidence, 0)[i]));
    row_sum_start(&rows, sum, intents);
    for (int token = 0; token <= length; token++)
        gather_id(scorer, &rows, pair_id(scorer, words, numbers, length, token));
    row_sum_settle(&rows);
    memory_copy(logits, weights_of(scorer, dict_count(&scorer->ngrams->keys)),
                (size_t)intents * sizeof *logits);
    for (const float *part = sum; part < sum + OWN_KINDS * (intents + 1); part += intents + 1)
        ngram_scorer_add_sum(scorer, part, logits);
    return sum[scorer->width - 2] / sum[scorer->width - 1];
}
