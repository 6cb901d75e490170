#include "model/ngrams.h"

#include <math.h>

#include "base/utf8.h"
#include "nn/row_sum.h"

enum { SHORTEST = 2, LONGEST = 5, CACHE_BYTES = 16 << 20 };
enum {
    WORD_KINDS = NGRAM_RULES,
    OWN_KINDS = NGRAM_PREVIOUS,
    NEIGHBOURS = NGRAM_KINDS - OWN_KINDS,
    UNSOUGHT = NONE - 1
};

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
    int first, second; /* 1 + their ids among the words of pairs; 0 marks a free place */
    int id;
    float idf;
} WordPair;

/* A sum holds, for each kind that words have, the weighted rows and then the squares; then the idf of the
 * known words and of all. Each word's own sum is kept, since only the pairs differ from text to text. After
 * it comes the word's number in WordPair, or 0. */
struct NgramScorer {
    const Ngrams *ngrams;
    int intents, width;
    float rarest; /* the idf of an unknown word */
    float *target;
    WordCache word_sums;
    FloatVector sum;
    IntVector members;               /* of one text's pairs */
    IntVector numbered[NGRAM_KINDS]; /* by piece of evidence, or context word: its n-gram, NONE or UNSOUGHT */
    Dict paired;                     /* the words of pairs */
    WordPair *pairs;                 /* a hash table, mostly free */
    int pair_bits;
};

static size_t pair_home(const NgramScorer *scorer, int first, int second) {
    return ((uint64_t)first << 32 | (uint64_t)second) * GOLDEN_RATIO >> (64 - scorer->pair_bits);
}

/* The pair, or the free place for it, whose idf is 0. */
static WordPair *find_pair(const NgramScorer *scorer, int first, int second) {
    for (size_t i = pair_home(scorer, first, second);; i = (i + 1) % ((size_t)1 << scorer->pair_bits)) {
        WordPair *pair = &scorer->pairs[i];
        if ((pair->first == 0) | ((pair->first == first) & (pair->second == second)))
            return pair;
    }
}

static void index_pairs(NgramScorer *scorer) {
    VECTOR(WordPair) pairs = {0};
    dict_add(&scorer->paired, STR(""));
    for (int id = 0; id < dict_count(&scorer->ngrams->keys); id++) {
        const Str key = dict_key(&scorer->ngrams->keys, id);
        const size_t space = str_find(key, ' ');
        if (space < key.size && !str_starts_with(key, "  ")) {
            const int first = 1 + dict_add(&scorer->paired, str_slice(key, 0, space));
            const int second = 1 + dict_add(&scorer->paired, str_after(key, space + 1));
            VECTOR_PUSH(pairs, (WordPair){first, second, id, scorer->ngrams->idf.items[id]});
        }
    }
    for (scorer->pair_bits = 1; (size_t)1 << scorer->pair_bits < 4 * pairs.count;)
        scorer->pair_bits++;
    scorer->pairs = NEW_ARRAY(WordPair, (size_t)1 << scorer->pair_bits);
    for (size_t i = 0; i < pairs.count; i++)
        *find_pair(scorer, pairs.items[i].first, pairs.items[i].second) = pairs.items[i];
    VECTOR_FREE(pairs);
}

NgramScorer *ngram_scorer_create(const Ngrams *ngrams, int intents) {
    NgramScorer *scorer = NEW(NgramScorer);
    scorer->ngrams = ngrams;
    scorer->intents = intents;
    scorer->width = WORD_KINDS * (intents + 1) + 2;
    index_pairs(scorer);
    word_cache_init(&scorer->word_sums, ROUND_UP(scorer->width + 1, 8), CACHE_BYTES, WAITING_ROWS);
    for (size_t i = 0; i < ngrams->idf.count; i++)
        scorer->rarest = MAX(scorer->rarest, ngrams->idf.items[i]);
    return scorer;
}

void ngram_scorer_destroy(NgramScorer *scorer) {
    if (scorer == NULL)
        return;
    word_cache_free(&scorer->word_sums);
    VECTOR_FREE(scorer->sum);
    dict_free(&scorer->paired);
    free(scorer->pairs);
    VECTOR_FREE(scorer->members);
    for (int kind = 0; kind < NGRAM_KINDS; kind++)
        VECTOR_FREE(scorer->numbered[kind]);
    free(scorer);
}

static const float *weights_of(const NgramScorer *scorer, int id) {
    return scorer->ngrams->weights.items + (size_t)id * (size_t)scorer->intents;
}

static void add_id(const NgramScorer *scorer, float *part, int id) {
    if (id == NONE)
        return;
    const float idf = scorer->ngrams->idf.items[id];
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
    add_id(scorer, scorer->target + (int)kind * (scorer->intents + 1), dict_find(&scorer->ngrams->keys, key));
}

static const float *word_sum(NgramScorer *scorer, const Str *spelling, WordNumber number) {
    const float *kept = word_cache_find(&scorer->word_sums, number);
    if (kept != NULL)
        return kept;
    const Str word = ngrams_clip(*spelling);
    scorer->target = word_cache_add(&scorer->word_sums, number);
    add_ngram(scorer, NGRAM_WORDS, word);
    visit_characters(word, add_ngram, scorer);
    const float idf = sqrtf(scorer->target[scorer->intents]);
    scorer->target[scorer->width - 2] = idf;
    scorer->target[scorer->width - 1] = idf > 0 ? idf : scorer->rarest;
    const int member = 1 + dict_find(&scorer->paired, word);
    memcpy(scorer->target + scorer->width, &member, sizeof member);
    return scorer->target;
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

/* Adds the words' own sums, and notes the members of their pairs. */
static void add_words(NgramScorer *scorer, const Str *words, const WordNumber *numbers, int length) {
    enum { EDGE = 1 };
    VECTOR_RESIZE(scorer->members, length + 2);
    int *members = scorer->members.items;
    members[0] = members[length + 1] = EDGE;
    RowSum rows;
    row_sum_start(&rows, scorer->sum.items, scorer->width);
    for (int token = 0; token < length; token++) {
        if (rows.waiting == 0)
            word_cache_make_room(&scorer->word_sums, WAITING_ROWS);
        const float *own = word_sum(scorer, words + token, numbers[token]);
        memcpy(&members[token + 1], own + scorer->width, sizeof *members);
        row_sum_add(&rows, own, 1);
    }
    for (int token = 0; token <= length; token++)
        __builtin_prefetch(&scorer->pairs[pair_home(scorer, members[token], members[token + 1])]);
    row_sum_settle(&rows);
}

/* An unknown pair adds nothing, and costs no branch. */
static void add_pairs(NgramScorer *scorer) {
    const int *members = scorer->members.items;
    RowSum rows;
    row_sum_start(&rows, scorer->sum.items, scorer->intents);
    for (size_t i = 1; i < scorer->members.count; i++) {
        const WordPair *pair = find_pair(scorer, members[i - 1], members[i]);
        row_sum_add(&rows, weights_of(scorer, pair->id), pair->idf);
        rows.sum[scorer->intents] += pair->idf * pair->idf;
    }
    row_sum_settle(&rows);
}

void ngram_scorer_expect(const NgramScorer *scorer, const WordNumber *numbers, int length) {
    for (int token = 0; token < length; token++) {
        const float *own = word_cache_find(&scorer->word_sums, numbers[token]);
        if (own != NULL)
            __builtin_prefetch(own + scorer->width);
    }
}

float ngram_scorer_run(NgramScorer *scorer, const Str *words, const WordNumber *numbers, int length,
                       Bags evidence, float *logits) {
    const int intents = scorer->intents;
    VECTOR_ZERO(scorer->sum, scorer->width + intents + 1);
    float *sum = scorer->sum.items;
    float *of_rules = sum + scorer->width;
    add_words(scorer, words, numbers, length);
    for (int i = 0; i < bags_size(evidence, 0); i++)
        add_id(scorer, of_rules, numbered_id(scorer, NGRAM_RULES, bags_ids(evidence, 0)[i]));
    add_pairs(scorer);
    memory_copy(logits, weights_of(scorer, dict_count(&scorer->ngrams->keys)),
                (size_t)intents * sizeof *logits);
    for (const float *part = sum; part < sum + WORD_KINDS * (intents + 1); part += intents + 1)
        ngram_scorer_add_sum(scorer, part, logits);
    ngram_scorer_add_sum(scorer, of_rules, logits);
    return sum[scorer->width - 2] / sum[scorer->width - 1];
}
