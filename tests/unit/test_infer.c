#include <math.h>

#include "label/decode.h"
#include "label/engine.h"
#include "label/predictor.h"
#include "model/tagger.h"
#include "test.h"

enum { LABELS = 2, TAGS = 1 + 2 * LABELS, LONGEST = 5 };

/* By trying every sequence. */
static float best_score(const float *const *scores, int length, int previous) {
    float best = length == 0 ? 0 : -INFINITY;
    for (int tag = 0; length > 0 && tag < TAGS; tag++)
        if (tag <= LABELS || previous == tag || previous == tag - LABELS)
            best = fmaxf(best, scores[0][tag] + best_score(scores + 1, length - 1, tag));
    return best;
}

TEST(infer, decoding_gives_the_best_valid_sequence) {
    Random random = {3};
    Arena arena = {0};
    float table[LONGEST][TAGS];
    const float *const scores[LONGEST] = {table[0], table[1], table[2], table[3], table[4]};
    for (int round = 0; round < 500; round++) {
        const int length = 1 + round % LONGEST;
        int tags[LONGEST];
        for (int i = 0; i < LONGEST * TAGS; i++)
            table[i / TAGS][i % TAGS] = (float)random_below(&random, 20);
        decode_tags(tags, scores, length, LABELS, &arena);
        float total = 0;
        for (int t = 0; t < length; t++) {
            CHECK(tags[t] <= LABELS ||
                  (t > 0 && (tags[t - 1] == tags[t] || tags[t - 1] == tags[t] - LABELS)));
            total += table[t][tags[t]];
        }
        CHECK_EQUAL(total, best_score(scores, length, 0));
    }
    arena_free(&arena);
}

static const char RULES[] =
    "intent a: one\nintent b: t\nintent c [against]: two\nslot: (?<to.city>two three)\nslot: (?<city>t\\w+)";
static const char *const TEXTS[] = {"one two three four five six seven",
                                    "two three one 42 zebra",
                                    "five five one two",
                                    "three two one unseen",
                                    "two three",
                                    "six",
                                    "one"};
enum { SENTENCES = COUNT_OF(TEXTS) };

static Model *random_model(const char *settings_text) {
    static const char *const WORDS[] = {"one", "two", "three", "four", "five"};
    Settings settings = settings_default();
    Error error = {0};
    CHECK_THAT(settings_read(&settings, str_from(settings_text), "test", &error), "%s", error.message);
    Model *model = model_create(&settings);
    for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
        dict_add(&model->words, str_from(WORDS[i]));
        if (strstr(settings_text, "context") != NULL)
            dict_add(&model->context_words, str_from(WORDS[i]));
    }
    for (const char *name = "abc"; *name != '\0' && settings.heads != HEADS_SLOT; name++)
        dict_add(&model->intents, (Str){name, 1});
    for (Str rest = STR("from.city to.city day"), name;
         settings.heads != HEADS_INTENT && str_next_word(&rest, &name);)
        dict_add(&model->slots, name);
    model_declare_weights(model);
    Random random = {7};
    for (size_t i = 0; i < model->parameters.count; i++)
        model->parameters.values[i] = 0.8F * random_uniform(&random) - 0.4F;
    return model;
}

static void encode(const Model *model, Sample *samples, Arena *arena) {
    Error error = {0};
    RuleSet *rules = ruleset_load(test_file("infer.rules", STR(RULES)), &error);
    REQUIRE(rules != NULL);
    Matcher *matcher = matcher_create(rules);
    Featuriser *featuriser = featuriser_create(model, rules);
    Text text = {0};
    ContextTurn *turns = ARENA_ARRAY(arena, ContextTurn, SENTENCES);
    for (int s = 0; s < SENTENCES; s++) {
        text_set(&text, str_from(TEXTS[s]));
        Features features = featuriser_run(featuriser, &text, matcher_run(matcher, &text), arena);
        if (model_has_context(model) && s < SENTENCES - 1) { /* the last stands alone */
            turns[s] = context_turn(model, &text, s % 3 == 0, arena);
            context_turn_add_vector(&turns[s], model, arena);
            features.context = context_of(model, turns, SENTENCES - 1, s);
        }
        samples[s] = (Sample){.features = arena_copy(arena, &features, 1, sizeof features), .intent = NONE};
    }
    text_free(&text);
    featuriser_destroy(featuriser);
    matcher_destroy(matcher);
    ruleset_destroy(rules);
}

static void check_close(Matrix actual, Matrix expected, double tolerance) {
    REQUIRE(actual.rows == expected.rows && actual.columns == expected.columns);
    for (int r = 0; r < actual.rows; r++)
        for (int c = 0; c < actual.columns; c++)
            if (!CHECK_NEAR(matrix_row(actual, r)[c], matrix_row(expected, r)[c], tolerance))
                return;
}

static void check_logits(Logits actual, Logits expected, double tolerance) {
    CHECK(tensor_exists(expected.intents) || tensor_exists(expected.tags));
    check_close(actual.intents.value, expected.intents.value, tolerance);
    check_close(actual.tags.value, expected.tags.value, tolerance);
}

/* Runs a sentence under new numbers until the engine's table of words has had to start afresh. */
static void flood(Engine *engine, const Features *sentence, Arena *arena) {
    REQUIRE(sentence != NULL);
    Features features = *sentence;
    const Layout layout = layout_make(&features.length, 1, arena);
    WordNumber *numbers = ARENA_ARRAY(arena, WordNumber, features.length);
    features.numbers = numbers;
    for (WordNumber next = LEXICON_WORDS; next < (WordNumber)2 * LEXICON_WORDS;) {
        for (int token = 0; token < features.length; token++)
            numbers[token] = next++;
        engine_run(engine, &(Sample){.features = &features, .intent = NONE}, &layout);
    }
}

/* The engine is near the training forward pass, and gives the same bits on every instruction set. */
static void check_engine(const char *settings, bool flooded) {
    Model *model = random_model(settings);
    Sample samples[SENTENCES] = {0};
    Arena arena = {0};
    Tape tape = {0};
    encode(model, samples, &arena);
    tape_start(&tape, &model->parameters, NULL, (Random){0});
    const Logits oracle = network_run(&tape, model, samples, SENTENCES, 0);
    for (Precision precision = PRECISION_FP32; precision <= PRECISION_INT8; precision++) {
        Engine *twin = engine_create(model, KERNEL_SETS[0], precision);
        if (flooded)
            flood(twin, samples[0].features, &arena);
        const Logits plain = engine_run(twin, samples, &tape.layout);
        check_logits(plain, oracle, precision == PRECISION_FP32 ? 2e-5 : 0.04);
        for (const Kernels *const *set = KERNEL_SETS + 1; *set != NULL; set++) {
            Engine *engine = (*set)->supported() ? engine_create(model, *set, precision) : NULL;
            for (int run = 0; engine != NULL && run < 2; run++)
                check_logits(engine_run(engine, samples, &tape.layout), plain, 0);
            engine_destroy(engine);
        }
        engine_destroy(twin);
    }
    tape_free(&tape);
    arena_free(&arena);
    model_destroy(model);
}

TEST(infer, the_engine_agrees_with_the_tape) {
    check_engine("hidden = 20\nembedding = 9\nbuckets = 16", false);
    check_engine("hidden = 3\nheads = intent\nbuckets = 16", false);
    check_engine("hidden = 16\nheads = slot\ninput = hashing\nbuckets = 16", false);
    check_engine("preset = baseline\nhidden = 12\ninput = onehot", false);
    check_engine("preset = logit\nhidden = 8\nfeat = on\ninput = other", false);
}

TEST(infer, the_engine_agrees_in_a_call) {
    check_engine("hidden = 5\nembedding = 19\nbuckets = 16\ncontext = 3", false);
    check_engine("hidden = 5\nembedding = 4\nbuckets = 16\ncontext = 9\nheads = intent", false);
    check_engine("preset = baseline\nhidden = 5\nembedding = 4\ncontext = 1\nheads = slot", false);
}

TEST(infer, the_engine_agrees_after_its_table_starts_afresh) {
    check_engine("hidden = 3\nembedding = 4\nbuckets = 16", true);
}

static void add_tagger_key(void *keys, NgramKind kind, Str key) {
    (void)kind;
    dict_add(keys, key);
}

/* With every term added to every row. */
static void check_tags(const Model *model, const Sentence *sentence, Arena *arena) {
    const Features *features = &sentence->features;
    const Matrix logits = matrix_of(sentence->tag_logits, 2 * features->length, model_tag_count(model));
    float **scores = ARENA_ARRAY(arena, float *, features->length);
    int *tags = ARENA_ARRAY(arena, int, features->length);
    for (int token = 0; token < features->length; token++) {
        scores[token] = matrix_row(logits, token);
        kernels()->add_scaled(scores[token], matrix_row(logits, features->length + token),
                              (float)model->blend.weights[BLEND_TAGGER], logits.columns);
    }
    blend_tags(scores, &model->blend,
               &(RuledTags){features->length, dict_count(&model->slots), features->slot_evidence,
                            features->slot_trust, features->rules_kept});
    decode_tags(tags, (const float *const *)scores, features->length, dict_count(&model->slots), arena);
    CHECK(memcmp(tags, sentence->tags, (size_t)features->length * sizeof *tags) == 0);
}

/* The weights range from those that leave every word in doubt to those that settle all. */
TEST(infer, terms_that_are_left_out_could_not_have_changed_a_tag) {
    Model *model = random_model("hidden = 4\nembedding = 4\nbuckets = 16");
    Sample samples[SENTENCES] = {0};
    Arena arena = {0};
    Random random = {3};
    encode(model, samples, &arena);
    for (int s = 0; s < SENTENCES && samples[s].features != NULL; s++)
        for (int token = 0; token < samples[s].features->length; token++)
            tagger_visit(samples[s].features->words, samples[s].features->length, token, add_tagger_key,
                         &model->tagger.keys);
    VECTOR_RESIZE(model->tagger.weights, (dict_count(&model->tagger.keys) + 1) * model_tag_count(model));
    for (int round = 0; round < 200 && samples[0].features != NULL; round++) {
        static const BlendPart PARTS[] = {BLEND_OUTSIDE, BLEND_SILENCE, BLEND_SPAN, BLEND_SLOT_RULES};
        for (size_t i = 0; i < model->tagger.weights.count; i++)
            model->tagger.weights.items[i] = random_uniform(&random) - 0.5F;
        for (size_t i = 0; i < COUNT_OF(PARTS); i++)
            model->blend.weights[PARTS[i]] = 4 * (double)random_uniform(&random) - 1;
        model->blend.weights[BLEND_TAGGER] = pow((double)random_uniform(&random), 2) - 0.02;
        Predictor *predictor = predictor_create(model, PRECISION_FP32);
        Sentence sentences[SENTENCES];
        for (int s = 0; s < SENTENCES; s++)
            sentences[s] = (Sentence){.features = *samples[s].features, .keeps_tag_logits = true};
        predictor_run(predictor, sentences, SENTENCES, &arena);
        for (int s = 0; s < SENTENCES; s++)
            check_tags(model, &sentences[s], &arena);
        predictor_destroy(predictor);
    }
    arena_free(&arena);
    model_destroy(model);
}
