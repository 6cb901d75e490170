/* Tokens are never empty, and their offsets rise through the original. Values have their type's shape, and
 * no phrase cuts a number. */
#include "text/text.h"

#include "fuzz.h"
#include "mask/sensitive.h"
#include "values/phrases.h"

static void check_value(Phrases *phrases, ValueType type, ValueContext context) {
    static const char *const SHAPES[VALUE_TYPE_COUNT] = {
        [VALUE_DATE] = "0000-00-00", [VALUE_TIME] = "00:00:00", [VALUE_DATETIME] = "0000-00-00T00:00:00"};
    const PhraseValue value = phrases_value(phrases, type, &context);
    char *text = str_copy(value.text);
    const char *shape = SHAPES[type];
    if (shape == NULL)
        REQUIRE(strspn(text, type == VALUE_DIGITS ? "0123456789" : "-.0123456789") == value.text.size);
    else
        REQUIRE(value.text.size == 0 || value.text.size == strlen(shape));
    for (size_t i = 0; shape != NULL && i < value.text.size; i++)
        REQUIRE(shape[i] == (ascii_is_digit(text[i]) ? '0' : text[i]));
    context.has_now = false;
    REQUIRE(value.relative || str_is(phrases_value(phrases, type, &context).text, text));
    free(text);
}

static void check_ends(Phrases *phrases, ValueType type) {
    const int length = text_length(phrases->text);
    for (int token = 0; token <= length; token++) {
        PhraseEnds ends;
        phrases_ends(phrases, type, token, &ends);
        for (int i = 0; i < ends.count; i++) {
            REQUIRE(token < ends.tokens[i] && ends.tokens[i] <= (i > 0 ? ends.tokens[i - 1] - 1 : length));
            const Range whole = phrases_widen(phrases, (Range){token, ends.tokens[i]});
            REQUIRE(whole.start == token && whole.end == ends.tokens[i]);
        }
    }
}

static void check_phrases(const Text *text, size_t seed) {
    static Phrases phrases; /* its tables are built once */
    const ValueContext context = {true, seed % 5 == 0, 1900000000 + 1000003 * (int64_t)seed,
                                  (ValueTense)((int)(seed % 3) - 1), seed % 2 == 1};
    phrases_set(&phrases, text);
    const NumberRanges *numbers = phrases_numbers(&phrases);
    for (size_t i = 0; i < numbers->count; i++) {
        const Range number = numbers->items[i];
        REQUIRE((i > 0 ? numbers->items[i - 1].end : 0) <= number.start);
        REQUIRE(number.start < number.end && number.end <= text_length(text));
    }
    for (int type = 0; type < VALUE_TYPE_COUNT; type++) {
        check_value(&phrases, (ValueType)type, context);
        check_ends(&phrases, (ValueType)type);
    }
}

void fuzz_one(Str input, const char *variant) {
    (void)variant;
    Buffer valid = {0};
    Text text = {0};
    utf8_repair(&valid, input);
    text_set(&text, buffer_str(&valid));
    const int length = utf8_length(buffer_str(&valid));
    REQUIRE(utf8_valid_prefix(buffer_str(&text.normal)) == text.normal.count);
    for (int token = 0, start = 0; token < text_length(&text); token++) {
        const Range origin = text_origin_of_tokens(&text, (Range){token, token + 1});
        const Range found = text_tokens_in_origin(&text, origin);
        const Str key = text_key(&text, token);
        REQUIRE(start <= origin.start && origin.start < origin.end && origin.end <= length);
        REQUIRE(found.start <= token && token < found.end);
        REQUIRE(key.size > 0 && utf8_valid_prefix(key) == key.size && str_find(key, ' ') == key.size);
        start = origin.start;
    }
    check_phrases(&text, input.size);
    Sensitive sensitive = {0};
    const SensitiveText turn = {&text, length, NULL, 0};
    sensitive_start(&sensitive, true);
    REQUIRE(sensitive_hear(&sensitive, turn).end == length);
    const Range answer = sensitive_hear(&sensitive, turn);
    sensitive_settle(&sensitive);
    REQUIRE(sensitive_scan(&sensitive, turn, SCAN_ITEM, sensitive_read_key(&sensitive, &text)).start ==
            answer.end);
    sensitive_echo_figures(&sensitive);
    sensitive_echo_words(&sensitive, &text, answer);
    sensitive_free(&sensitive);
    text_free(&text);
    VECTOR_FREE(valid);
}
