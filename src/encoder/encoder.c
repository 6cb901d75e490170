#include "encoder/encoder.h"

#include "base/file.h"
#include "encoder/pooling.h"
#include "encoder/tokeniser.h"
#include "encoder/transformer.h"

/* Texts go through the network in blocks of about this many subwords. It bears on speed alone. */
enum { BLOCK_SUBWORDS = 384 };

enum { MODULE_TRANSFORMER, MODULE_POOLING, MODULE_NORMALIZE, MODULE_COUNT };

struct Encoder {
    SubwordTokeniser tokeniser;
    Transformer transformer;
    SubwordPooling pooling;
    bool normalises;
    uint64_t checksum;

    IntVector subwords; /* of a block */
    IntVector ends;
    Arena scratch;
};

static bool check_root(HubFolder *folder, const char *modules, Error *error) {
    if (!path_is_folder(folder->root))
        return FAIL(error,
                    "the teacher %s is not a folder; retag downloads nothing, so download the model as "
                    "docs/teacher.md shows, and name its folder",
                    folder->root);
    return path_exists(modules) ||
           FAIL(error,
                "%s has no modules.json, so it is not a sentence-transformers model; name the folder that "
                "holds that file, or download a model as docs/teacher.md shows",
                folder->root);
}

/* Gives each module's folder. The library has moved its classes about, so only their own names count. */
static bool read_modules(Encoder *encoder, HubFolder *folder, Str *folders, Error *error) {
    static const char *const CLASSES[MODULE_COUNT] = {".Transformer", ".Pooling", ".Normalize"};
    const char *path = hub_path(folder, STR(""), "modules.json");
    const Json *modules = check_root(folder, path, error) ? hub_read(folder, path, error) : NULL;
    if (modules == NULL)
        return false;
    int count = 0;
    JSON_EACH(module, modules) {
        const Str type = hub_text(module, "type");
        if (count == MODULE_COUNT || !str_starts_with(type, "sentence_transformers.") ||
            !str_ends_with(type, CLASSES[count]))
            return FAIL_UNSUPPORTED(error, path,
                                    "module %d is \"%.*s\", where retag runs a Transformer, a Pooling and "
                                    "perhaps a Normalize",
                                    count, STR_BRIEF(type));
        folders[count++] = hub_text(module, "path");
    }
    encoder->normalises = count > MODULE_NORMALIZE;
    return count > MODULE_POOLING || FAIL_UNSUPPORTED(error, path, "it lists no Pooling module");
}

/* The library would put such a prompt before every text. */
static bool refuse_default_prompt(HubFolder *folder, Error *error) {
    const char *path = hub_path(folder, STR(""), "config_sentence_transformers.json");
    const Json *config = hub_read_optional(folder, path, error);
    if (config == NULL)
        return false;
    const Str name = hub_text(config, "default_prompt_name");
    return hub_text(json_member(config, "prompts"), name.data).size == 0 ||
           FAIL_UNSUPPORTED(error, path, "a default prompt is not supported");
}

Encoder *encoder_load(const char *folder, Error *error) {
    Encoder *encoder = NEW(Encoder);
    HubFolder hub = {.root = folder};
    Str folders[MODULE_COUNT] = {0};
    const bool loaded = read_modules(encoder, &hub, folders, error) && refuse_default_prompt(&hub, error) &&
                        pooling_load(&encoder->pooling, &hub, folders[MODULE_POOLING], error) &&
                        transformer_load(&encoder->transformer, &hub, folders[MODULE_TRANSFORMER], error) &&
                        tokeniser_load(&encoder->tokeniser, &hub, folders[MODULE_TRANSFORMER],
                                       encoder->transformer.longest, encoder->transformer.vocabulary, error);
    encoder->checksum = hub.checksum;
    arena_free(&hub.arena);
    if (loaded)
        return encoder;
    encoder_destroy(encoder);
    return NULL;
}

void encoder_destroy(Encoder *encoder) {
    if (encoder == NULL)
        return;
    tokeniser_free(&encoder->tokeniser);
    transformer_free(&encoder->transformer);
    VECTOR_FREE(encoder->subwords);
    VECTOR_FREE(encoder->ends);
    arena_free(&encoder->scratch);
    free(encoder);
}

int encoder_width(const Encoder *encoder) {
    return encoder->transformer.width;
}

uint64_t encoder_checksum(const Encoder *encoder) {
    return encoder->checksum;
}

void encoder_tokenise(Encoder *encoder, Str text, IntVector *subwords) {
    tokeniser_run(&encoder->tokeniser, text, subwords);
}

static void run_block(Encoder *encoder, Matrix vectors) {
    arena_reset(&encoder->scratch);
    const Matrix states = transformer_forward(&encoder->transformer, encoder->subwords.items, &encoder->ends,
                                              &encoder->scratch);
    for (int text = 0, start = 0; text < vectors.rows; start = encoder->ends.items[text++]) {
        const Matrix own = matrix_rows(states, start, encoder->ends.items[text] - start);
        pooling_run(encoder->pooling, own, matrix_row(vectors, text));
        if (encoder->normalises)
            pooling_normalise(matrix_row(vectors, text), vectors.columns);
    }
}

void encoder_run(Encoder *encoder, const Str *texts, size_t count, float *vectors) {
    const int width = encoder_width(encoder);
    for (size_t next = 0; next < count;) {
        float *first = vectors + next * (size_t)width;
        encoder->subwords.count = encoder->ends.count = 0;
        while (next < count && encoder->subwords.count < BLOCK_SUBWORDS) {
            encoder_tokenise(encoder, texts[next++], &encoder->subwords);
            VECTOR_PUSH(encoder->ends, (int)encoder->subwords.count);
        }
        run_block(encoder, matrix_of(first, (int)encoder->ends.count, width));
    }
}
