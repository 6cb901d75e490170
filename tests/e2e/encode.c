/* Shows what src/encoder makes of texts, for tests and benchmarks.
 *
 *     encode MODE FOLDER < texts.json      (a list of strings)
 *
 * The first line has the width and the checksum. Then, by MODE:
 *     tokens    a line a text, with its subwords as [id, start, end]
 *     vectors   the same, with the text's vector and its last subword's
 *     singly    the same, from a call for each text
 *     time      the seconds of CPU that loading and encoding took */
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "base/file.h"
#include "base/json.h"
#include "encoder/encoder.h"

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static void print_floats(const char *key, const float *values, int count) {
    printf(", \"%s\": [", key);
    for (int i = 0; i < count; i++)
        printf("%s%.9g", i > 0 ? ", " : "", (double)values[i]);
    printf("]");
}

static void print_subwords(const Subword *subwords, int count) {
    printf("{\"tokens\": [");
    for (int i = 0; i < count; i++)
        printf("%s[%d, %d, %d]", i > 0 ? ", " : "", subwords[i].id, subwords[i].start, subwords[i].end);
    printf("]");
}

static void show_tokens(Encoder *encoder, const StrVector *texts) {
    SubwordVector subwords = {0};
    for (size_t i = 0; i < texts->count; i++) {
        subwords.count = 0;
        encoder_tokenise(encoder, texts->items[i], &subwords);
        print_subwords(subwords.items, (int)subwords.count);
        printf("}\n");
    }
    VECTOR_FREE(subwords);
}

static void show_vectors(Encoder *encoder, const Str *texts, size_t count) {
    const int width = encoder_width(encoder);
    float *vectors = NEW_ARRAY(float, count *(size_t)width);
    EncoderTokens tokens = {0};
    encoder_run(encoder, texts, count, vectors, &tokens);
    int start = 0;
    for (size_t i = 0; i < count; start = tokens.ends.items[i++]) {
        const int end = tokens.ends.items[i];
        print_subwords(tokens.subwords.items + start, end - start);
        print_floats("vector", vectors + i * (size_t)width, width);
        print_floats("last", tokens.vectors.items + (size_t)(end - 1) * (size_t)width, width);
        printf("}\n");
    }
    encoder_tokens_free(&tokens);
    free(vectors);
}

static void show_time(Encoder *encoder, const StrVector *texts) {
    float *vectors = NEW_ARRAY(float, texts->count *(size_t)encoder_width(encoder));
    const double loaded = cpu_seconds();
    encoder_run(encoder, texts->items, texts->count, vectors, NULL);
    printf("{\"load\": %f, \"encode\": %f}\n", loaded, cpu_seconds() - loaded);
    free(vectors);
}

static bool read_texts(Arena *arena, StrVector *texts, Error *error) {
    Buffer content = {0};
    JsonFault fault;
    const bool read = file_read("/dev/stdin", 1 << 30, &content, error);
    const Json *list = read ? json_parse(buffer_str(&content), arena, &fault) : NULL;
    JSON_EACH(item, list)
        VECTOR_PUSH(*texts, item->text);
    VECTOR_FREE(content);
    return read && (list != NULL || FAIL(error, "the input is not JSON"));
}

static bool show(Encoder *encoder, Str mode, const StrVector *texts, Error *error) {
    printf("{\"width\": %d, \"checksum\": \"%016" PRIx64 "\"}\n", encoder_width(encoder),
           encoder_checksum(encoder));
    if (str_is(mode, "tokens"))
        show_tokens(encoder, texts);
    else if (str_is(mode, "vectors"))
        show_vectors(encoder, texts->items, texts->count);
    else if (str_is(mode, "time"))
        show_time(encoder, texts);
    else if (str_is(mode, "singly"))
        for (size_t i = 0; i < texts->count; i++)
            show_vectors(encoder, texts->items + i, 1);
    else
        return FAIL_USAGE(error, "the mode is tokens, vectors, singly or time");
    return true;
}

int main(int count, char **arguments) {
    Error error = {STATUS_USAGE, "usage: encode MODE FOLDER < texts.json"};
    Arena arena = {0};
    StrVector texts = {0};
    Encoder *encoder =
        count == 3 && read_texts(&arena, &texts, &error) ? encoder_load(arguments[2], &error) : NULL;
    const bool shown = encoder != NULL && show(encoder, str_from(arguments[1]), &texts, &error);
    if (!shown)
        fprintf(stderr, "%s\n", error.message);
    encoder_destroy(encoder);
    VECTOR_FREE(texts);
    arena_free(&arena);
    return shown ? 0 : (int)error.status;
}
