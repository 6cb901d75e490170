#include "read/vectors.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "base/log.h"
#include "config/settings.h"
#include "read/source.h"
#include "read/spans.h"
#include "text/text.h"

/* A plain decimal of up to 15 digits is a quotient of two exact doubles, so this gives what strtod
 * would, several times faster. A large file has hundreds of millions of them. */
static bool parse_plain_decimal(Str field, double *value) {
    enum { EXACT_DIGITS = 15 };
    const bool negative = field.data[0] == '-';
    int64_t digits = 0;
    int64_t divisor = 1;
    int count = 0;
    bool fraction = false;
    for (size_t i = negative; i < field.size; i++) {
        if (field.data[i] == '.' && !fraction) {
            fraction = true;
        } else if (ascii_is_digit(field.data[i]) && ++count <= EXACT_DIGITS) {
            digits = 10 * digits + (field.data[i] - '0');
            divisor *= fraction ? 10 : 1;
        } else {
            return false;
        }
    }
    *value = (negative ? -1.0 : 1.0) * (double)digits / (double)divisor;
    return count > 0;
}

static bool parse_value(Str field, float *value) {
    double number = 0;
    if ((!parse_plain_decimal(field, &number) && !str_to_number(field, &number)) ||
        fabs(number) > (double)FLT_MAX)
        return false;
    *value = (float)number;
    return true;
}

static size_t word_size(Str line) {
    size_t size = 0;
    while (size < line.size && line.data[size] != ' ' && line.data[size] != '\t')
        size++;
    return size;
}

/* Some published files have a few entries with spaces in the word, such as ". . .". */
static bool continues_word(Str rest, int width) {
    Str field = {0};
    float value = 0;
    return str_next_word(&rest, &field) && !parse_value(field, &value) &&
           !str_equal_caseless(field, STR("nan")) && words_count(rest) >= width;
}

static bool parse_values(float *values, int width, Str rest, Error *error) {
    int count = 0;
    for (Str field; str_next_word(&rest, &field); count++)
        if (count < width && !parse_value(field, &values[count]))
            return str_find(field, '\0') < field.size || utf8_valid_prefix(field) < field.size
                       ? FAIL(error,
                              "this is not text; save the vectors in the text format, not the binary one")
                       : FAIL(error, "\"%.*s\" is not a finite number; correct or remove the line",
                              STR_BRIEF(field));
    return count == width ||
           FAIL(error,
                "this vector has %d number%s, and the first line calls for %d; correct or remove the line",
                count, plural(count), width);
}

static bool add_line(WordVectors *vectors, Text *text, Str line, Error *error) {
    const size_t size = word_size(line);
    if (continues_word(str_after(line, size), vectors->width))
        return true;
    VECTOR_RESERVE(vectors->values, vectors->values.count + (size_t)vectors->width);
    if (!parse_values(vectors->values.items + vectors->values.count, vectors->width, str_after(line, size),
                      error))
        return false;
    text_set(text, str_slice(line, 0, size));
    const int known = dict_count(&vectors->words);
    if (text_length(text) == 1 &&
        (known < vectors->limit || dict_find(&vectors->sought, text_key(text, 0)) != NONE) &&
        dict_add(&vectors->words, text_key(text, 0)) == known)
        vectors->values.count += (size_t)vectors->width;
    return true;
}

/* The header's count is not held against the file, because users cut large ones with `head`. */
static bool add_first_line(WordVectors *vectors, Text *text, Str line, Error *error) {
    const size_t size = word_size(line);
    int64_t count = 0;
    int64_t width = 0;
    const bool header = str_to_integer(str_slice(line, 0, size), &count) &&
                        str_to_integer(str_trim(str_after(line, size)), &width);
    width = header ? width : words_count(str_after(line, size));
    if (width < 1 || width > EMBEDDING_LIMIT)
        return FAIL(error,
                    "a vector needs from 1 to %d numbers, not %" PRId64
                    "; give a GloVe, word2vec or fastText text file",
                    EMBEDDING_LIMIT, width);
    vectors->width = (int)width;
    return header || add_line(vectors, text, line, error);
}

static bool read_lines(WordVectors *vectors, Source *source, Error *error) {
    Text text = {0};
    Str line;
    const char *fault = NULL;
    bool ok = true;
    for (int64_t number = 1; ok && source_line(source, &line, &fault); number++) {
        if (fault != NULL)
            ok = source_check(source, error) &&
                 FAIL(error, "the line is too long; give a GloVe, word2vec or fastText text file");
        else if (str_trim(line).size > 0)
            ok = (vectors->width == 0 ? add_first_line : add_line)(vectors, &text, line, error);
        if (!ok)
            error_prefix(error, "%s:%" PRId64 ": ", vectors->path, number);
    }
    text_free(&text);
    return ok && source_check(source, error);
}

bool word_vectors_load(WordVectors *vectors, const char *path, int limit, Dict *sought, Error *error) {
    word_vectors_free(vectors);
    vectors->path = str_copy(str_from(path));
    vectors->limit = limit;
    vectors->sought = *sought;
    *sought = (Dict){0};
    Source *source = source_open(path, -1, NULL, error);
    const bool ok = source != NULL && read_lines(vectors, source, error) &&
                    (dict_count(&vectors->words) > 0 ||
                     FAIL(error, "%s has no vector to use; check the file and `vectors_limit`", path));
    source_close(source);
    if (!ok) {
        error->status = STATUS_FAILED; /* a part of the file is of no use */
        word_vectors_free(vectors);
    }
    return ok;
}

void word_vectors_free(WordVectors *vectors) {
    dict_free(&vectors->words);
    VECTOR_FREE(vectors->values);
    dict_free(&vectors->sought);
    free(vectors->path);
    *vectors = (WordVectors){0};
}

bool word_vectors_cover(const WordVectors *vectors, const char *path, int limit, const Dict *sought) {
    bool covered = vectors->path != NULL && strcmp(vectors->path, path) == 0 && vectors->limit == limit;
    for (int id = 0; covered && id < dict_count(sought); id++)
        covered = dict_find(&vectors->sought, dict_key(sought, id)) != NONE;
    return covered;
}
