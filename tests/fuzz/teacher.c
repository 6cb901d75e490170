/* A teacher's tokenizer.json, a text, and its model.safetensors. */
#include "base/file.h"
#include "encoder/safetensors.h"
#include "encoder/tokeniser.h"

#include "fuzz.h"

enum { LONGEST = 40, ID_COUNT = 16, ROWS = 2, COLUMNS = 3 };

static void try_tokeniser(HubFolder *folder, Str text) {
    SubwordTokeniser tokeniser = {0};
    IntVector subwords = {0};
    Error error;
    if (tokeniser_load(&tokeniser, folder, STR(""), LONGEST, ID_COUNT, &error))
        tokeniser_run(&tokeniser, text, &subwords);
    REQUIRE(subwords.count <= LONGEST);
    for (size_t i = 0; i < subwords.count; i++)
        REQUIRE(subwords.items[i] >= 0 && subwords.items[i] < ID_COUNT);
    VECTOR_FREE(subwords);
    tokeniser_free(&tokeniser);
}

static void try_weights(HubFolder *folder) {
    Safetensors file;
    StoredTensor tensor;
    Error error;
    if (safetensors_open(&file, folder, STR(""), &error) &&
        safetensors_find(&file, "w", ROWS, COLUMNS, &tensor, &error))
        REQUIRE(tensor.bytes >= file.data.data &&
                tensor.bytes + ROWS * COLUMNS * sizeof(uint16_t) <= file.data.data + file.data.size);
    hub_unmap(&file.mapping);
}

void fuzz_one(Str input, const char *variant) {
    (void)variant;
    char *root = path_folder(fuzz_file("sentence_bert_config.json", STR("{}")));
    fuzz_file("tokenizer.json", fuzz_next_part(&input));
    const Str text = fuzz_next_part(&input);
    fuzz_file("model.safetensors", fuzz_next_part(&input));
    HubFolder folder = {.root = root};
    try_tokeniser(&folder, text);
    try_weights(&folder);
    arena_free(&folder.arena);
    free(root);
}
