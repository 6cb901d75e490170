#include "base/file.h"
#include "metrics/metrics.h"
#include "read/dataset.h"
#include "test.h"

/* Scores tag sequences through the product's own reader of tags. */
static Scores score_tags(Str words, Str gold, Str predicted) {
    Batch sets[2] = {0};
    Metrics metrics = {0};
    Error error = {0};
    for (int i = 0; i < 2; i++) {
        test_file("tags/seq.out", i == 0 ? gold : predicted);
        Str path = str_from(test_file("tags/seq.in", words));
        CHECK_THAT(dataset_load(&sets[i], &(StrVector){&path, 1, 0}, &(ReadOptions){0}, &error), "%s",
                   error.message);
    }
    CHECK_EQUAL(sets[0].rows, sets[1].rows);
    for (int row = 0; row < MIN(sets[0].rows, sets[1].rows); row++) {
        const Labels given = batch_labels(&sets[1], SET_GOLD, row, &sets[1].arena);
        const Labels wanted = batch_labels(&sets[0], SET_GOLD, row, &sets[0].arena);
        metrics_add(&metrics, &wanted, true, &given);
    }
    const Scores scores = metrics_scores(&metrics);
    metrics_free(&metrics);
    batch_free(&sets[0]);
    batch_free(&sets[1]);
    return scores;
}

TEST(metrics, a_chunk_may_start_with_i_but_not_strictly) {
    const Scores scores = score_tags(STR("a b"), STR("B-x I-x"), STR("I-x I-x"));
    CHECK_EQUAL(scores.f1, 100);
    CHECK_EQUAL(scores.strict_f1, 0);
}

TEST(metrics, a_label_keeps_its_hyphens) {
    CHECK_EQUAL(score_tags(STR("a"), STR("B-from-city"), STR("B-to-city")).f1, 0);
    CHECK_EQUAL(score_tags(STR("a"), STR("B-from-city"), STR("B-from-city")).strict_f1, 100);
}

TEST(metrics, spans_must_match_whole) {
    const Scores scores = score_tags(STR("a b c d\ne"), STR("B-x I-x O B-y\nB-y"), STR("B-x B-x O B-y\nB-y"));
    CHECK_EQUAL(scores.precision, 50);
    CHECK_NEAR(scores.recall, 200.0 / 3, 1e-9);
    CHECK_EQUAL(scores.slot_macro_f1, 50);
    CHECK_EQUAL(scores.frame_accuracy, 50);
}

TEST(metrics, joined_intents) {
    static const char *const PAIRS[][2] = {{"a", "a"}, {"a#b", "b"}, {"a", "c"}, {"c", ""}};
    Metrics metrics = {0};
    for (size_t i = 0; i < COUNT_OF(PAIRS); i++)
        metrics_add(&metrics, &(Labels){.intent = str_from(PAIRS[i][0])}, false,
                    &(Labels){.intent = str_from(PAIRS[i][1])});
    const Scores scores = metrics_scores(&metrics);
    CHECK_EQUAL(scores.accuracy, 25);
    CHECK_EQUAL(scores.accuracy_any, 50);
    CHECK_NEAR(scores.intent_macro_f1, 200.0 / 3 / 4, 1e-9);
    metrics_free(&metrics);
}

/* The CoNLL-2000 sample has the columns word, part of speech, gold and predicted. */
TEST(metrics, the_published_conlleval_figures) {
    const char *path = test_data("conlleval/output.txt");
    if (path == NULL)
        return;
    Buffer content = {0};
    Buffer columns[4] = {0};
    Error error = {0};
    CHECK(file_read(path, 1 << 20, &content, &error));
    for (Str rest = buffer_str(&content), line; str_next_piece(&rest, '\n', &line);)
        for (size_t c = 0; c < COUNT_OF(columns); c++) {
            Str field;
            const bool found = str_next_word(&line, &field);
            buffer_printf(&columns[c], "%.*s%c", STR_ARGS(field), found ? ' ' : '\n');
        }
    const Scores scores =
        score_tags(buffer_str(&columns[0]), buffer_str(&columns[2]), buffer_str(&columns[3]));
    CHECK_NEAR(scores.precision, 68.83, 0.005);
    CHECK_NEAR(scores.recall, 80.83, 0.005);
    CHECK_NEAR(scores.f1, 74.35, 0.005);
    for (size_t c = 0; c < COUNT_OF(columns); c++)
        VECTOR_FREE(columns[c]);
    VECTOR_FREE(content);
}
