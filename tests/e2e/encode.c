/* Shows what src/encoder makes of texts, for tests and benchmarks.
 *
 *     encode MODE FOLDER < texts.json      (a list of strings)
 *
 * The first line has the width and the checksum. Then, by MODE:
 *     tokens    a line a text, with the ids of its subwords
 *     vectors   the same, with its vector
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

static void print_subwords(Encoder *encoder, Str text) {
    IntVector subwords = {0};
    encoder_tokenise(encoder, text, &subwords);
    printf("{\"tokens\": [");
    for (size_t i = 0; i < subwords.count; i++)
        printf("%s%d", i > 0 ? ", " : "", subwords.items[i]);
    printf("]");
    VECTOR_FREE(subwords);
}

static void show_tokens(Encoder *encoder, const StrVector *texts) {
    for (size_t i = 0; i < texts->count; i++) {
        print_subwords(encoder, texts->items[i]);
        printf("}\n");
    }
}

static void show_vectors(Encoder *encoder, const Str *texts, size_t count) {
    const size_t width = (size_t)encoder_width(encoder);
    float *vectors = NEW_ARRAY(float, count *width);
    encoder_run(encoder, texts, count, vectors);
    for (size_t i = 0; i < count; i++) {
        print_subwords(encoder, texts[i]);
        for (size_t k = 0; k < width; k++)
            printf("%s%.9g", k > 0 ? ", " : ", \"vector\": [", (double)vectors[i * width + k]);
        printf("]}\n");
    }
    free(vectors);
}

static void show_time(Encoder *encoder, const StrVector *texts) {
    float *vectors = NEW_ARRAY(float, texts->count *(size_t)encoder_width(encoder));
    const double loaded = cpu_seconds();
    encoder_run(encoder, texts->items, texts->count, vectors);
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
