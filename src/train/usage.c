#include "train/usage.h"

#include <math.h>

#include "base/counter.h"
#include "base/pulse.h"
#include "base/random.h"
#include "base/utf8.h"
#include "batch/calls.h"
#include "kernel/algebra.h"
#include "model/shape.h"

enum {
    REACH = 2,
    COMMON = 5,        /* uses, from which a neighbour is itself and not its shape */
    WELL_KNOWN = 20,   /* uses, beyond which a word has no more say in the directions */
    ENOUGH_USES = 512, /* of one word; more are sampled */
    ENDING = 3,        /* characters */
    ITERATIONS = 4,
    COUNT_VALUES = 4,
    SHAPE_VALUES = 8,
};

/* Longer than a new model's own vectors, so that the network leans on these. */
static const float LENGTH = 4;

typedef struct {
    int word; /* NONE between texts */
    int tag;  /* twice the rules' label, and one more inside its span; or NONE */
} WordUse;

typedef struct {
    Counter words;
    VECTOR(WordUse) uses; /* the texts end to end, with REACH gaps around each */
} Usage;

static void add_gaps(Usage *usage) {
    for (int i = 0; i < REACH; i++)
        VECTOR_PUSH(usage->uses, (WordUse){NONE, NONE});
}

static void add_text(Usage *usage, const Text *text, const Matches *matches) {
    const size_t first = usage->uses.count;
    for (int token = 0; token < text_length(text); token++)
        VECTOR_PUSH(usage->uses, (WordUse){counter_add(&usage->words, text_key(text, token), 1), NONE});
    for (size_t i = 0; i < matches->hits.count; i++) {
        const SlotHit *hit = &matches->hits.items[i];
        const Range tokens = text_tokens_in_bytes(text, hit->bytes);
        for (int token = tokens.start; hit->wins && token < tokens.end; token++)
            usage->uses.items[first + (size_t)token].tag = 2 * hit->label + (token > tokens.start);
    }
    add_gaps(usage);
}

static void read_uses(Usage *usage, const Batch *const *batches, int count, const RuleSet *rules) {
    Matcher *matcher = matcher_create(rules);
    Dict met = {0};
    Text text = {0};
    add_gaps(usage);
    for (const Batch *const *batch = batches; batch < batches + count; batch++)
        for (int row = 0; row < (*batch)->rows; row++, pulse_beat()) {
            const Str said = batch_text(*batch, COLUMN_TEXT, row);
            if (batch_is_context(*batch, row) || batch_is_rejected(*batch, row) ||
                dict_find(&met, said) != NONE)
                continue;
            dict_add(&met, said);
            text_set(&text, said);
            add_text(usage, &text, matcher_run(matcher, &text));
        }
    text_free(&text);
    dict_free(&met);
    matcher_destroy(matcher);
}

/* The first kinds are the places of neighbours, from -REACH on. */
enum { TRAIT_ENDING = REACH, TRAIT_TAG = 2 * REACH + 1 };

typedef struct {
    const Usage *usage;
    Dict traits;
    Buffer key;
    FloatVector weights; /* by trait: in the word at hand */
    SparseRows profiles;
} Profiler;

static void add_trait(Profiler *profiler, int kind, Str value, float weight) {
    profiler->key.count = 0;
    buffer_push(&profiler->key, (char)kind);
    buffer_append(&profiler->key, value);
    const int trait = dict_add(&profiler->traits, buffer_str(&profiler->key));
    if ((size_t)trait == profiler->weights.count)
        VECTOR_PUSH(profiler->weights, 0);
    if (profiler->weights.items[trait] == 0)
        VECTOR_PUSH(profiler->profiles.entries, (SparseEntry){trait, 0});
    profiler->weights.items[trait] += weight;
}

/* No word has a space, so one marks a shape. */
static Str neighbour_of(const Usage *usage, int word, char shape[1 + SHAPE_BYTES]) {
    if (word == NONE)
        return STR("");
    const Str spelling = dict_key(&usage->words.keys, word);
    shape[0] = ' ';
    return usage->words.counts.items[word] >= COMMON
               ? spelling
               : (Str){shape, 1 + word_shape(spelling, 1, shape + 1).size};
}

static void add_use(Profiler *profiler, const WordUse *use) {
    char shape[1 + SHAPE_BYTES];
    for (int offset = -REACH; offset <= REACH; offset++)
        if (offset != 0)
            add_trait(profiler, REACH + offset, neighbour_of(profiler->usage, use[offset].word, shape),
                      1 / (float)abs(offset));
    const Str word = dict_key(&profiler->usage->words.keys, use->word);
    add_trait(profiler, TRAIT_ENDING,
              str_after(word, utf8_skip(word, 0, MAX((int)utf8_length(word) - ENDING, 0))), 0.5F);
    if (use->tag != NONE)
        add_trait(profiler, TRAIT_TAG, STR_OF(use->tag), 2);
}

/* `places` has those of all the word's uses. The profile's length is its say in the directions. */
static void add_profile(Profiler *profiler, const size_t *places, int64_t count) {
    SparseRows *profiles = &profiler->profiles;
    const size_t first = profiles->entries.count;
    for (int64_t i = 0; i < count; i += DIVIDE_UP(count, ENOUGH_USES))
        add_use(profiler, &profiler->usage->uses.items[places[i]]);
    float total = 0;
    for (size_t i = first; i < profiles->entries.count; i++)
        total += profiler->weights.items[profiles->entries.items[i].column];
    for (size_t i = first; i < profiles->entries.count; i++) {
        SparseEntry *entry = &profiles->entries.items[i];
        entry->value = sqrtf(profiler->weights.items[entry->column] / total * (float)MIN(count, WELL_KNOWN));
        profiler->weights.items[entry->column] = 0;
    }
    VECTOR_PUSH(profiles->ends, profiles->entries.count);
    pulse_beat();
}

/* A row for each of the `count` words. Returns the number of traits. */
static int make_profiles(SparseRows *profiles, const Usage *usage, const int *words, int count) {
    const Counter *counter = &usage->words;
    size_t *ends = NEW_ARRAY(size_t, counter->counts.count);
    size_t *places = NEW_ARRAY(size_t, usage->uses.count);
    for (size_t word = 1; word < counter->counts.count; word++)
        ends[word] = ends[word - 1] + (size_t)counter->counts.items[word - 1];
    for (size_t place = 0; place < usage->uses.count; place++)
        if (usage->uses.items[place].word != NONE)
            places[ends[usage->uses.items[place].word]++] = place;
    Profiler profiler = {.usage = usage, .profiles = sparse_create()};
    for (int i = 0; i < count; i++)
        add_profile(&profiler, places + ends[words[i]] - counter->counts.items[words[i]],
                    counter->counts.items[words[i]]);
    *profiles = profiler.profiles;
    const int traits = dict_count(&profiler.traits);
    dict_free(&profiler.traits);
    VECTOR_FREE(profiler.key);
    VECTOR_FREE(profiler.weights);
    free(places);
    free(ends);
    return traits;
}

/* Subspace iteration, which leaves each profile's coordinates in `by_word`. */
static void project_profiles(Matrix by_word, const SparseRows *profiles, int traits) {
    const Matrix directions = matrix_create(traits, by_word.columns);
    Random random = {1};
    for (int row = 0; row < by_word.rows; row++)
        for (int i = 0; i < by_word.columns; i++)
            matrix_row(by_word, row)[i] = random_uniform(&random) - 0.5F;
    for (int step = 0; step < ITERATIONS; step++, pulse_beat()) {
        matrix_orthonormalise(by_word);
        sparse_multiply(directions, profiles, by_word, true);
        matrix_orthonormalise(directions);
        sparse_multiply(by_word, profiles, directions, false);
    }
    free(directions.data);
}

/* Undoes each word's say, and takes away the mean. */
static void centre_profiles(Matrix by_word, const Usage *usage, const int *words) {
    float *sum = NEW_ARRAY(float, by_word.columns);
    for (int row = 0; row < by_word.rows; row++) {
        float *vector = matrix_row(by_word, row);
        vector_scale(vector, 1 / sqrtf((float)MIN(usage->words.counts.items[words[row]], WELL_KNOWN)),
                     by_word.columns);
        kernels()->add_scaled(sum, vector, 1, by_word.columns);
    }
    for (int row = 0; row < by_word.rows; row++) {
        kernels()->add_scaled(matrix_row(by_word, row), sum, -1 / (float)by_word.rows, by_word.columns);
        vector_normalise(matrix_row(by_word, row), by_word.columns);
    }
    free(sum);
}

/* The count is told by values that go from -1 to 1 as it passes 2, 8, 32 and 128. Both parts are about half
 * as long as the profile. */
static void append_vector(FloatVector *values, const float *profile, int width, Str word, int64_t count) {
    const size_t first = values->count;
    VECTOR_APPEND(*values, profile, width);
    for (int i = 0; i < COUNT_VALUES; i++) {
        const float ratio = (float)count / (float)(2 << 2 * i);
        VECTOR_PUSH(*values, 0.3F * (ratio * ratio - 1) / (ratio * ratio + 1));
    }
    char shape[SHAPE_BYTES];
    const uint64_t hash = str_hash(word_shape(word, 1, shape), 0);
    for (int i = 0; i < SHAPE_VALUES; i++)
        VECTOR_PUSH(*values, (hash >> i & 1) != 0 ? 0.2F : -0.2F);
    vector_scale(values->items + first, LENGTH, (int)(values->count - first));
}

void usage_learn(WordVectors *vectors, const Batch *const *batches, int count, const RuleSet *rules,
                 int width, int limit) {
    Usage usage = {0};
    read_uses(&usage, batches, count, rules);
    int *words = counts_rank(usage.words.counts.items, usage.words.counts.count);
    const Matrix by_word =
        matrix_create(MIN(dict_count(&usage.words.keys), limit), width - COUNT_VALUES - SHAPE_VALUES);
    SparseRows profiles;
    const int traits = make_profiles(&profiles, &usage, words, by_word.rows);
    project_profiles(by_word, &profiles, traits);
    centre_profiles(by_word, &usage, words);
    vectors->width = width;
    vectors->limit = limit;
    for (int row = 0; row < by_word.rows; row++) {
        const Str word = dict_key(&usage.words.keys, words[row]);
        dict_add(&vectors->words, word);
        append_vector(&vectors->values, matrix_row(by_word, row), by_word.columns, word,
                      usage.words.counts.items[words[row]]);
    }
    sparse_free(&profiles);
    free(by_word.data);
    free(words);
    counter_free(&usage.words);
    VECTOR_FREE(usage.uses);
}
