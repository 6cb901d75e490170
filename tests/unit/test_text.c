#include "base/dict.h"
#include "base/random.h"
#include "test.h"
#include "text/text.h"

/* Each token as key@start-end. */
static void check_tokens(const char *original, const char *expected) {
    Text text = {0};
    Buffer seen = {0};
    text_set(&text, str_from(original));
    for (int token = 0; token < text_length(&text); token++) {
        const Range origin = text_origin_of_tokens(&text, (Range){token, token + 1});
        buffer_printf(&seen, "%s%.*s@%d-%d", token > 0 ? " " : "", STR_ARGS(text_key(&text, token)),
                      origin.start, origin.end);
    }
    CHECK_TEXT(buffer_str(&seen), expected);
    VECTOR_FREE(seen);
    text_free(&text);
}

TEST(text, clitics_split_however_they_are_written) {
    check_tokens("Miami's", "miami@0-5 's@5-7");
    check_tokens("Miami’s", "miami@0-5 's@5-7");
    check_tokens("miami 's", "miami@0-5 's@6-8");
    check_tokens("say 'hi'", "say@0-3 '@4-5 hi@5-7 '@7-8");
}

TEST(text, punctuation_and_spaces) {
    check_tokens("  St. Louis?\t$5 ", "st@2-4 .@4-5 louis@6-11 ?@11-12 $@13-14 5@14-15");
    check_tokens(" \t\u00a0\u200b", "");
}

TEST(text, offsets_point_into_the_original) {
    check_tokens("İzmir to Bursa", "izmir@0-5 to@6-8 bursa@9-14");
    check_tokens("Cafe\u0301 ﬁne ＡＢ１", "café@0-5 fine@6-9 ab1@10-13");
    check_tokens("co\u00adop", "coop@0-5");
}

TEST(text, scripts) {
    check_tokens("मेरा बिल", "मेरा@0-4 बिल@5-8");
    check_tokens("查abc杭州", "查@0-1 abc@1-4 杭@4-5 州@5-6");
    check_tokens("ok👍🏽!", "ok@0-2 👍🏽@2-4 !@4-5");
}

static void check_invariants(const Text *text, Str original) {
    const Str normal = buffer_str(&text->normal);
    CHECK(utf8_valid_prefix(normal) == normal.size && str_search(normal, "  ") == normal.size &&
          str_trim(normal).size == normal.size);
    int end = 0;
    for (int token = 0; token < text_length(text); token++) {
        const Range bytes = text->tokens.items[token].bytes;
        const Range origin = text_origin_of_bytes(text, bytes);
        CHECK(bytes.start == end || (bytes.start == end + 1 && normal.data[end] == ' '));
        CHECK(origin.start < origin.end && origin.end <= utf8_length(original));
        end = bytes.end;
    }
    CHECK_EQUAL(end, normal.size);
}

TEST(text, tokens_cover_any_text) {
    static const int32_t CODES[] = {'a',    'Z',    '7',    ' ',    '\'',   '.',    '\n',    0,      0xA0,
                                    0xBD,   0xA8,   0x130,  0x301,  0x93E,  0xE01,  0x1100,  0x1161, 0x200D,
                                    0x2019, 0x4E2D, 0xFB01, 0xFDFA, 0xFE0F, 0xFF21, 0x1F3FD, 0x1F468};
    Random random = {1};
    Text text = {0};
    Buffer original = {0};
    for (int round = 0; round < 3000; round++) {
        original.count = 0;
        for (int length = random_below(&random, 12); length > 0; length--)
            utf8_append(&original, CODES[random_below(&random, COUNT_OF(CODES))]);
        text_set(&text, buffer_str(&original));
        check_invariants(&text, buffer_str(&original));
    }
    VECTOR_FREE(original);
    text_free(&text);
}

/* ASCII has a tokeniser of its own, and one other letter at the end calls in the general one. */
TEST(text, ascii_is_split_as_any_text_is) {
    static const char COMMON[] = "  '''sSdlt7_";
    static const char SPACED[] = " 'sSdlt7_-z@"; /* for text that is normal already */
    Random random = {2};
    Text narrow = {0};
    Text wide = {0};
    Buffer original = {0};
    for (int round = 0; round < 5000; round++) {
        original.count = 0;
        for (int length = random_below(&random, round % 3 == 0 ? 200 : 12); length > 0; length--)
            buffer_push(
                &original,
                (char)(round % 2 == 0
                           ? SPACED[length % 7 == 2 ? 0 : 1 + random_below(&random, sizeof SPACED - 2)]
                       : random_below(&random, 3) > 0 ? COMMON[random_below(&random, sizeof COMMON - 1)]
                                                      : random_below(&random, 128)));
        text_set(&narrow, buffer_str(&original));
        buffer_append(&original, STR(" é"));
        text_set(&wide, buffer_str(&original));
        REQUIRE(narrow.ascii && !wide.ascii && text_length(&narrow) + 1 == text_length(&wide));
        for (int token = 0; token < text_length(&narrow); token++) {
            const Range origins[] = {text_origin_of_tokens(&narrow, (Range){token, token + 1}),
                                     text_origin_of_tokens(&wide, (Range){token, token + 1})};
            CHECK(str_equal(text_key(&narrow, token), text_key(&wide, token)));
            CHECK(origins[0].start == origins[1].start && origins[0].end == origins[1].end);
        }
    }
    VECTOR_FREE(original);
    text_free(&narrow);
    text_free(&wide);
}

/* By the usual table. */
static int count_edits(Str a, Str b) {
    int cost[8][8];
    for (size_t i = 0; i <= a.size; i++)
        for (size_t j = 0; j <= b.size; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (int)(i + j);
                continue;
            }
            int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + (a.data[i - 1] != b.data[j - 1]));
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    return cost[a.size][b.size];
}

TEST(text, the_nearest_key_is_the_first_at_the_least_distance) {
    enum { KEYS = 6, LONGEST = 6 };
    Random random = {1};
    for (int round = 0; round < 2000; round++) {
        char letters[KEYS + 1][LONGEST];
        Str texts[KEYS + 1];
        Dict dict = {0};
        for (int i = 0; i <= KEYS; i++) {
            for (int place = 0; place < LONGEST; place++)
                letters[i][place] = (char)('a' + random_below(&random, 3));
            texts[i] = (Str){letters[i], (size_t)random_below(&random, LONGEST + 1)};
        }
        int expected = NONE;
        for (int i = 0, least = round % 4 + 1; i < KEYS; i++) {
            const int id = dict_add(&dict, texts[i]);
            expected = count_edits(texts[KEYS], texts[i]) < least ? id : expected;
            least = MIN(least, count_edits(texts[KEYS], texts[i]));
        }
        CHECK_EQUAL(dict_nearest(&dict, texts[KEYS], round % 4), expected);
        dict_free(&dict);
    }
}
