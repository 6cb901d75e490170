/* The blend's parts, on made-up opinions whose right weights are known. */
#include <math.h>

#include "batch/calls.h"
#include "nn/layers.h"
#include "teacher/smoothing.h"
#include "test.h"
#include "train/balance.h"
#include "train/calibrate.h"
#include "train/dials.h"
#include "train/reliability.h"
#include "train/slot_weights.h"
#include "train/split.h"

enum { INTENTS = 4 };

static const int NO_STARTS[2] = {0};

static float draw_normal(Random *random) {
    float sum = -6;
    for (int i = 0; i < 12; i++)
        sum += random_uniform(random);
    return sum;
}

TEST(blend, intent_logits_follow_the_equation) {
    const Blend blend = {.weights = {[BLEND_NETWORK] = 2,
                                     [BLEND_NGRAMS] = 3,
                                     [BLEND_BALANCE] = 0.5,
                                     [BLEND_RULES] = 8,
                                     [BLEND_RECORD] = 2,
                                     [BLEND_MATCH] = 1,
                                     [BLEND_DEFAULT] = 4,
                                     [BLEND_UNMATCHED] = 0.5,
                                     [BLEND_DOUBT] = 0.5}};
    const int evidence[] = {CHANNEL_MATCH * INTENTS + 1, CHANNEL_MATCH * INTENTS + 2,
                            CHANNEL_AGAINST * INTENTS + 3};
    Opinions opinions = {.network = (const float[]){1, 0, 0, 0},
                         .ngrams = (const float[]){0, 1, 0, 0},
                         .balance = (const float[]){0, 0, 0, 4},
                         .evidence = {(const int[]){0, 3}, evidence},
                         .ruled = 2,
                         .matched = true,
                         .trust = 0.5F,
                         .familiarity = 0.25F};
    float logits[INTENTS];
    blend_logits(logits, &blend, &opinions, INTENTS);
    for (int k = 0; k < INTENTS; k++)
        CHECK_NEAR(logits[k], ((const double[]){2, 3 + 1, 1 + 8 * 0.25, 2 - 1})[k], 1e-6);
    opinions.matched = false;
    opinions.evidence.starts = NO_STARTS;
    blend_logits(logits, &blend, &opinions, INTENTS);
    for (int k = 0; k < INTENTS; k++)
        CHECK_NEAR(logits[k], 0.5 * sqrt(0.25) * ((const double[]){2, 3, 4, 2})[k], 1e-6);
}

TEST(blend, tag_scores_follow_the_equation) {
    const Blend blend = {.weights = {[BLEND_SLOT_RULES] = 8,
                                     [BLEND_SLOT_RECORD] = 2,
                                     [BLEND_SILENCE] = 3,
                                     [BLEND_OUTSIDE] = -1,
                                     [BLEND_SPAN] = 0.5}};
    float scores[2][3] = {{0}};
    const Bags evidence = {(const int[]){0, 1, 1}, (const int[]){CHANNEL_WINNER * 3 + 1}};
    blend_tags((float *const[]){scores[0], scores[1]}, &blend,
               &(RuledTags){2, 1, evidence, (const float[]){0.5F, 0}, 0.5F});
    static const double EXPECTED[2][3] = {{-1, 0.5 + 8 * 0.25, 0}, {-1 + 3 * 0.5, 0.5, 0}};
    for (int i = 0; i < 6; i++)
        CHECK_NEAR(scores[i / 3][i % 3], EXPECTED[i / 3][i % 3], 1e-6);
}

/* With the pull, the least total is at (3 n + 1) / (n + 1) for the first weight. */
static double bowl(void *context, const double *weights) {
    const double rows = *(const double *)context;
    return rows * (pow(weights[0] - 3, 2) + pow(weights[1] + 5, 2) + pow(weights[2] - 9, 2)) / 2;
}

TEST(blend, dials_move_as_far_as_the_rows_pay_for) {
    const Dial dials[] = {{DIAL_ADDS, 1, 1}, {DIAL_MULTIPLIES, 2, 1}, {DIAL_ADDS, 7, 0}};
    static const double ROWS[] = {0, 1, 3, 1000};
    for (size_t i = 0; i < COUNT_OF(ROWS); i++) {
        double rows = ROWS[i];
        double weights[3];
        dials_descend(weights, dials, 3, bowl, &rows);
        CHECK_NEAR(weights[0], (3 * rows + 1) / (rows + 1), 0.03);
        CHECK(rows == 0 ? weights[1] == 2 : weights[1] > 0 && weights[1] < 1);
        CHECK_EQUAL(weights[2], 7);
        dials_scan(weights, dials, 3, bowl, &rows);
        CHECK_NEAR(weights[0], (3 * rows + 1) / (rows + 1), 0.25);
    }
}

static Matrix draw_vectors(int rows, int width, Random *random, Arena *arena) {
    const Matrix vectors = matrix_of(ARENA_ARRAY(arena, float, rows *width), rows, width);
    for (int i = 0; i < rows * width; i++)
        vectors.data[i] = draw_normal(random);
    vectors_centre(vectors);
    return vectors;
}

TEST(blend, a_left_out_score_is_that_of_a_ridge_without_the_row) {
    enum { ROWS = 30, WIDTH = 9 };
    Arena arena = {0};
    Random random = {1};
    const Matrix vectors = draw_vectors(ROWS, WIDTH, &random, &arena);
    int labels[ROWS];
    for (int i = 0; i < ROWS; i++)
        labels[i] = random_below(&random, INTENTS);
    Ridge all;
    Ridge rest;
    ridge_fit(&all, vectors, labels, INTENTS);
    ridge_fit(&rest, matrix_rows(vectors, 1, ROWS - 1), labels + 1, INTENTS);
    float shortcut[INTENTS];
    float refitted[INTENTS];
    float seen[INTENTS];
    ridge_score_left_out(&all, shortcut, 0);
    ridge_score(&rest, matrix_of(refitted, 1, INTENTS), matrix_rows(vectors, 0, 1));
    ridge_score(&all, matrix_of(seen, 1, INTENTS), matrix_rows(vectors, 0, 1));
    for (int k = 0; k < INTENTS; k++)
        CHECK_NEAR(shortcut[k], refitted[k], 1e-4);
    CHECK(seen[labels[0]] > 0.8F);
    ridge_free(&all);
    ridge_free(&rest);
    arena_free(&arena);
}

TEST(blend, smoothing_draws_a_cluster_together) {
    enum { ROWS = 80, WIDTH = 16 };
    Arena arena = {0};
    Random random = {2};
    Error error = {0};
    const Matrix vectors = draw_vectors(ROWS, WIDTH, &random, &arena);
    for (int row = 0; row < ROWS; row++)
        matrix_row(vectors, row)[0] += row % 2 == 0 ? 1 : -1;
    vectors_centre(vectors);
    const float before = nn_dot(matrix_row(vectors, 0), matrix_row(vectors, 2), WIDTH);
    REQUIRE(vectors_smooth(vectors, NULL, &error));
    CHECK(nn_dot(matrix_row(vectors, 0), matrix_row(vectors, 2), WIDTH) > (1 + before) / 2);
    CHECK(nn_dot(matrix_row(vectors, 0), matrix_row(vectors, 1), WIDTH) < -0.7F);
    CHECK_NEAR(nn_dot(matrix_row(vectors, 5), matrix_row(vectors, 5), WIDTH), 1, 1e-5);
    arena_free(&arena);
}

/* Six rows lie at one point and twelve at another. The six must find half their neighbours among the twelve,
 * which never return the favour. With equal weights the six would end nearer to those than to their start. */
TEST(blend, smoothing_leaves_a_small_cluster_apart_from_a_large_one) {
    enum { SMALL = 6, ROWS = SMALL + 12, WIDTH = 2 };
    float values[ROWS * WIDTH] = {0};
    Error error = {0};
    for (int row = 0; row < ROWS; row++)
        values[row * WIDTH + (row >= SMALL)] = 1;
    REQUIRE(vectors_smooth(matrix_of(values, ROWS, WIDTH), NULL, &error));
    const double kept = 0.2 / (1 - 0.8 * 50 / 55);
    CHECK_NEAR(values[0], kept / hypot(kept, 1 - kept), 0.01);
}

/* A third of each intent's rows are answered as the next intent. */
TEST(blend, the_balance_of_the_logs_is_found_through_a_known_confusion) {
    enum { EACH = 300, ROWS = EACH * INTENTS };
    static const double TRUE_SHARES[INTENTS] = {0.6, 0.25, 0.1, 0.05};
    float *answers = NEW_ARRAY(float, ROWS *INTENTS);
    float found[INTENTS] = {0};
    int intents[ROWS];
    double shares[INTENTS];
    for (int i = 0; i < ROWS; i++) {
        const int intent = intents[i] = i / EACH;
        const int answer = (intent + (i % 3 == 0)) % INTENTS;
        answers[i * INTENTS + answer] = 1;
        found[answer] += (float)TRUE_SHARES[intent] / EACH;
        shares[intent] = 1.0 / INTENTS;
    }
    balance_estimate(shares, INTENTS, intents, &(Testimony){matrix_of(answers, ROWS, INTENTS), found, true},
                     1);
    for (int k = 0; k < INTENTS; k++)
        CHECK_NEAR(shares[k], TRUE_SHARES[k], 0.01);
    free(answers);
}

/* The network's logits are too sharp by the factor `excess`, the n-grams are noise, and a rule is right in
 * the share `right` of the rows and else names any intent. */
static Blend fit_intents(int rows, float excess, float right) {
    Cases cases = {.intents = INTENTS};
    Random random = {3};
    for (int i = 0; i < rows; i++) {
        float *values = ARENA_ZEROED(&cases.arena, float, 3 * INTENTS);
        const int intent = random_below(&random, INTENTS);
        for (int k = 0; k < INTENTS; k++) {
            values[k] = excess * 2 * (draw_normal(&random) + (k == intent ? 2.0F : 0));
            values[INTENTS + k] = 2 * draw_normal(&random);
        }
        const Opinions opinions = {.network = values,
                                   .ngrams = values + INTENTS,
                                   .balance = values + 2 * INTENTS,
                                   .evidence = {NO_STARTS, NO_STARTS},
                                   .ruled = random_uniform(&random) < right ? intent
                                                                            : random_below(&random, INTENTS),
                                   .matched = true,
                                   .trust = 1,
                                   .familiarity = 1};
        VECTOR_PUSH(cases.labelled, (IntentCase){opinions, values + 2 * INTENTS, {0}, intent});
    }
    Calibration calibration = {0};
    const Settings settings = settings_default();
    calibrate(&calibration, &cases, &settings, (BalanceGuess){0});
    const Blend blend = calibration.own;
    calibration_free(&calibration);
    cases_free(&cases);
    return blend;
}

TEST(blend, fitting_finds_the_weights_that_made_the_cases) {
    const Blend sharp = fit_intents(1500, 3, 0.8F);
    CHECK_NEAR(sharp.weights[BLEND_NETWORK], 1.0 / 3, 0.05);
    CHECK_NEAR(sharp.weights[BLEND_NGRAMS], 0, 0.15);
    CHECK_NEAR(sharp.weights[BLEND_RULES], log((0.8 + 0.2 / INTENTS) / (0.2 / INTENTS)), 0.4);
    CHECK_EQUAL(sharp.intent_rows, 1500);
    const Blend useless = fit_intents(1500, 1, 0);
    CHECK_NEAR(useless.weights[BLEND_NETWORK], 1, 0.15);
    CHECK_NEAR(useless.weights[BLEND_RULES], 0, 0.4);
}

TEST(blend, without_cases_the_rules_keep_their_say) {
    const Blend usual = fit_intents(0, 1, 0);
    CHECK(usual.weights[BLEND_RULES] > 1 && usual.weights[BLEND_SLOT_RULES] > 1);
    CHECK_EQUAL(usual.intent_rows + usual.slot_rows, 0);
}

/* Rows of one word, with one label. The network leads by 3 for a span or for none, and the rule tags half
 * of the rows. One of the two is always right, and the other only by chance. Returns the share that the
 * fitted blend gets right. */
static double fit_slots(bool rule_is_right) {
    static const float NETWORK[2][3] = {{3, 0, 0}, {0, 3, 0}};
    static const float TAGGER[3] = {0};
    static const float TRUST[] = {1};
    static const int STARTS[2][2] = {{0, 0}, {0, 1}};
    static const int EVIDENCE[] = {CHANNEL_WINNER * 3 + 1};
    static const int TAGS[] = {0, 1};
    Cases cases = {0};
    for (int i = 0; i < 200; i++) {
        const int by_network = i % 2;
        const int by_rule = i / 2 % 2;
        const int right = rule_is_right ? by_rule : by_network;
        VECTOR_PUSH(cases.slots, (SlotCase){{1, 1, {STARTS[by_rule], EVIDENCE}, TRUST, 1},
                                            NETWORK[by_network],
                                            TAGGER,
                                            &TAGS[right],
                                            right});
    }
    Blend blend = {0};
    const Settings settings = settings_default();
    slot_weights_fit(&blend, &cases, &settings);
    int right = 0;
    for (size_t i = 0; i < 4; i++) {
        const SlotCase *one = &cases.slots.items[i];
        float scores[3];
        memcpy(scores, one->network, sizeof scores);
        blend_tags((float *const[]){scores}, &blend, &one->ruled);
        right += (scores[1] > scores[0]) == one->spans;
    }
    cases_free(&cases);
    return right / 4.0;
}

TEST(blend, slots_follow_whichever_of_the_rule_and_the_network_is_right) {
    CHECK_EQUAL(fit_slots(true), 1);
    CHECK_EQUAL(fit_slots(false), 1);
}

TEST(blend, tempering_gives_the_wanted_doubts_and_keeps_every_answer) {
    enum { ROWS = 200 };
    Cases cases = {.intents = INTENTS};
    Random random = {4};
    for (int i = 0; i < ROWS; i++) {
        const Opinions opinions = {.network = draw_vectors(2, INTENTS, &random, &cases.arena).data,
                                   .evidence = {NO_STARTS, NO_STARTS},
                                   .ruled = i % INTENTS,
                                   .matched = i % 3 == 0,
                                   .trust = 1,
                                   .familiarity = 1};
        VECTOR_PUSH(cases.logged, (IntentCase){.opinions = opinions, .intent = NONE});
    }
    const Blend before = {
        .weights = {[BLEND_NETWORK] = 8, [BLEND_RULES] = 6, [BLEND_DEFAULT] = 2, [BLEND_UNMATCHED] = 1}};
    Blend after = before;
    temper_blend(&after, &cases, (Doubts){{0.5, 0.3}});
    CHECK_NEAR(temper_measure(&after, &cases).by_match[false], 0.5, 0.005);
    CHECK_NEAR(temper_measure(&after, &cases).by_match[true], 0.3, 0.005);
    for (int i = 0; i < ROWS; i++) {
        float logits[2][INTENTS];
        blend_logits(logits[0], &before, &cases.logged.items[i].opinions, INTENTS);
        blend_logits(logits[1], &after, &cases.logged.items[i].opinions, INTENTS);
        CHECK_EQUAL(kernels()->argmax(logits[0], INTENTS), kernels()->argmax(logits[1], INTENTS));
    }
    cases_free(&cases);
}

TEST(blend, folds_keep_calls_whole_and_spread_each_intent) {
    enum { CALLS = 24, TURNS = 2, FOLDS = 3 };
    const TrainJob job = {.settings = settings_default(), .seed = 1};
    Batch batch = {0};
    for (int row = 0; row < CALLS * TURNS; row++) {
        batch_add_row(&batch);
        batch_set_integer(&batch, COLUMN_CALL_KEY, row, 1 + row / TURNS);
        batch_set_labels(&batch, SET_GOLD, row, &(Labels){.intent = {&"abcd"[row / TURNS % INTENTS], 1}});
    }
    batch_group_calls(&batch);
    int *fold_of_row = split_into_folds(&job, &batch, FOLDS);
    int counts[INTENTS * FOLDS] = {0};
    for (int row = 0; row < batch.rows; row += TURNS) {
        CHECK_EQUAL(fold_of_row[row], fold_of_row[row + 1]);
        counts[(batch_intent(&batch, SET_GOLD, row).data[0] - 'a') * FOLDS + fold_of_row[row]]++;
    }
    for (int i = 0; i < INTENTS * FOLDS; i++)
        CHECK_EQUAL(counts[i] * INTENTS * FOLDS, CALLS);
    free(fold_of_row);
    batch_free(&batch);
}

TEST(blend, an_underrated_default_raises_the_trust_of_its_own_rules_alone) {
    static const char *const ROWS[][2] = {
        {"a flight", "flight"}, {"flight fares", "fare"}, {"flight meals", "meal"}, {"no meals", "flight"}};
    Error error;
    RuleSet *rules = ruleset_from_text(
        STR("test.rules"), STR("intent flight: flight\nintent meal: meal\ndefault: flight\n"), &error);
    Batch batch = {0};
    for (int row = 0; (size_t)row < COUNT_OF(ROWS); row++) {
        batch_add_row(&batch);
        batch_set_text(&batch, COLUMN_TEXT, row, str_from(ROWS[row][0]));
        batch_set_labels(&batch, SET_GOLD, row, &(Labels){.intent = str_from(ROWS[row][1])});
    }
    for (int worth = 1; worth <= 4; worth += 3) {
        Trust trust = {0};
        reliability_estimate(&trust, rules, &batch, worth);
        CHECK_NEAR(trust.values.items[0], worth == 1 ? 0.5 : 0.8, 1e-6);
        CHECK_NEAR(trust.values.items[1], 0.5, 1e-6);
        trust_free(&trust);
    }
    batch_free(&batch);
    ruleset_destroy(rules);
}
