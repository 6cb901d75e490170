/* Tokens are never empty, and their offsets rise through the original. */
#include "text/text.h"

#include "fuzz.h"
#include "values/number.h"
#include "values/sensitive.h"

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
    Buffer number = {0};
    REQUIRE(number_read(&text, &number) == (number.count > 0));
    REQUIRE(strspn(buffer_terminated(&number), "-.0123456789") == number.count);
    VECTOR_FREE(number);
    Sensitive sensitive = {0};
    sensitive_find(&sensitive, &text, true);
    for (size_t i = 0; i < sensitive.found.count; i++) {
        const Range found = sensitive.found.items[i];
        REQUIRE(0 <= found.start && found.start < found.end && found.end <= text_length(&text));
    }
    sensitive_free(&sensitive);
    text_free(&text);
    VECTOR_FREE(valid);
}
