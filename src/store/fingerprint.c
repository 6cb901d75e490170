/* Whether two runs would label the same input alike. */
#include "store/result.h"

static const char *const ASPECTS[] = {"the release of retag", "the model", "the rules or their lists",
                                      "an option"};

enum { ASPECT_COUNT = COUNT_OF(ASPECTS) };

static uint64_t hash_strings(const StrVector *strings, uint64_t hash) {
    for (size_t i = 0; i < strings->count; i++)
        hash = str_hash(strings->items[i], hash);
    return str_hash(STR_OF(strings->count), hash);
}

/* Rows hold numbers into the tables of labels and rules, so those count as well. */
static void hash_aspects(const ResultHeader *header, uint64_t hashes[ASPECT_COUNT]) {
    const StrVector *const tables[] = {
        &header->rule_file_names,          &header->rule_file_contents,
        result_names(header, NAMES_RULES), result_names(header, NAMES_INTENTS),
        result_names(header, NAMES_SLOTS), result_names(header, NAMES_REASONS)};
    hashes[0] = str_hash(header->version, 0);
    hashes[1] = str_hash(header->model_checksum, 0);
    hashes[2] = 0;
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        hashes[2] = hash_strings(tables[i], hashes[2]);
    hashes[3] = str_hash(header->options, 0);
}

uint64_t result_header_fingerprint(const ResultHeader *header) {
    uint64_t hashes[ASPECT_COUNT];
    hash_aspects(header, hashes);
    return str_hash(STR_OF(hashes), 0);
}

const char *result_header_difference(const ResultHeader *a, const ResultHeader *b) {
    uint64_t first[ASPECT_COUNT];
    uint64_t second[ASPECT_COUNT];
    hash_aspects(a, first);
    hash_aspects(b, second);
    for (int aspect = 0; aspect < ASPECT_COUNT; aspect++)
        if (first[aspect] != second[aspect])
            return ASPECTS[aspect];
    return NULL;
}
