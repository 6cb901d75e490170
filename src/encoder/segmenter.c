#include "encoder/segmenter.h"

#include "base/utf8.h"

/* SentencePiece scores an unknown character this far below its rarest subword. */
enum { UNKNOWN_PENALTY = 10, SPELLING_LIMIT = 1024 };

static void add_entry(SubwordSegmenter *segmenter, Str spelling, SubwordEntry entry) {
    const int index = dict_add(&segmenter->spellings, spelling);
    VECTOR_RESIZE(segmenter->entries, dict_count(&segmenter->spellings));
    segmenter->entries.items[index] = entry;
    segmenter->longest_spelling = MAX(segmenter->longest_spelling, spelling.size);
}

static const SubwordEntry *find_entry(const SubwordSegmenter *segmenter, Str spelling) {
    const int index = dict_find(&segmenter->spellings, spelling);
    return index != NONE ? &segmenter->entries.items[index] : NULL;
}

/* {"spelling": id, ...} */
static bool load_wordpiece(SubwordSegmenter *segmenter, const Json *model, const Json *vocabulary,
                           int id_count) {
    for (const Json *item = vocabulary->child; item != NULL; item = item->next) {
        SubwordEntry entry = {0};
        if (!hub_integer(item, 0, id_count - 1, &entry.id))
            return false;
        add_entry(segmenter, item->key, entry);
    }
    const SubwordEntry *unknown = find_entry(segmenter, hub_text(model, "unk_token"));
    if (unknown == NULL)
        return false;
    segmenter->unknown = *unknown;
    buffer_append(&segmenter->prefix, hub_text(model, "continuing_subword_prefix"));
    return hub_integer(json_member(model, "max_input_chars_per_word"), 1, INT32_MAX,
                       &segmenter->longest_word);
}

/* [["spelling", score], ...] */
static bool load_unigram(SubwordSegmenter *segmenter, const Json *model, const Json *vocabulary,
                         int id_count) {
    SubwordEntry entry = {0};
    double lowest = 0;
    JSON_EACH(item, vocabulary) {
        const Json *spelling = json_first(item);
        if (entry.id == id_count || spelling == NULL ||
            !str_to_number(json_text(spelling->next), &entry.score))
            return false;
        add_entry(segmenter, spelling->text, entry);
        lowest = MIN(lowest, entry.score);
        entry.id++;
    }
    segmenter->unknown.score = lowest - UNKNOWN_PENALTY;
    return hub_integer(json_member(model, "unk_id"), 0, entry.id - 1, &segmenter->unknown.id);
}

bool segmenter_load(SubwordSegmenter *segmenter, const Json *model, int id_count, const char *path,
                    Error *error) {
    const Json *vocabulary = json_member(model, "vocab");
    const Str type = hub_text(model, "type"); /* early files have none */
    segmenter->is_unigram = type.size > 0 ? str_is(type, "Unigram") : json_first(vocabulary) != NULL;
    if (type.size > 0 && !segmenter->is_unigram && !str_is(type, "WordPiece"))
        return FAIL_UNSUPPORTED(error, path, "the tokenizer is \"%.*s\", not WordPiece or Unigram",
                                STR_BRIEF(type));
    if (hub_flag(model, "byte_fallback", false))
        return FAIL_UNSUPPORTED(error, path, "byte_fallback is not supported");
    if (vocabulary == NULL ||
        !(segmenter->is_unigram ? load_unigram : load_wordpiece)(segmenter, model, vocabulary, id_count))
        return FAIL_DAMAGED(error, path,
                            "the vocabulary is malformed, or has more than the model's %d entries", id_count);
    return segmenter->longest_spelling <= SPELLING_LIMIT ||
           FAIL_UNSUPPORTED(error, path, "a subword is past the limit of %d bytes", SPELLING_LIMIT);
}

void segmenter_free(SubwordSegmenter *segmenter) {
    dict_free(&segmenter->spellings);
    VECTOR_FREE(segmenter->entries);
    VECTOR_FREE(segmenter->prefix);
    VECTOR_FREE(segmenter->word);
    VECTOR_FREE(segmenter->key);
    VECTOR_FREE(segmenter->cuts);
}

static Str spelling_between(const SubwordSegmenter *segmenter, size_t start, size_t end) {
    return str_slice(buffer_str(&segmenter->word), segmenter->cuts.items[start].byte,
                     segmenter->cuts.items[end].byte);
}

/* WordPiece's longest entry from `start` on, and where it ends; or NULL. */
static const SubwordEntry *longest_entry(SubwordSegmenter *segmenter, size_t start, size_t *end) {
    for (*end = MIN(segmenter->cuts.count - 1, start + segmenter->longest_spelling); *end > start; --*end) {
        segmenter->key.count = 0;
        if (start > 0)
            buffer_append(&segmenter->key, buffer_str(&segmenter->prefix));
        buffer_append(&segmenter->key, spelling_between(segmenter, start, *end));
        const SubwordEntry *entry = find_entry(segmenter, buffer_str(&segmenter->key));
        if (entry != NULL)
            return entry;
    }
    return NULL;
}

/* If any part of a word is unknown, all of it is. */
static void cut_greedily(SubwordSegmenter *segmenter, size_t count, IntVector *out) {
    const size_t before = out->count;
    for (size_t start = 0, end = 0; start < count; start = end) {
        const SubwordEntry *entry =
            count <= (size_t)segmenter->longest_word ? longest_entry(segmenter, start, &end) : NULL;
        if (entry == NULL) {
            out->count = before;
            VECTOR_PUSH(*out, segmenter->unknown.id);
            return;
        }
        VECTOR_PUSH(*out, entry->id);
    }
}

/* Viterbi. Of two equal ways to a place, the one with the longer last subword stays. */
static void score_cuts(SubwordSegmenter *segmenter, size_t count) {
    SubwordCut *cuts = segmenter->cuts.items;
    for (size_t start = 0; start < count; start++)
        for (size_t end = start + 1; end <= count; end++) {
            const Str spelling = spelling_between(segmenter, start, end);
            const bool single = end == start + 1;
            if (!single && spelling.size > segmenter->longest_spelling)
                break;
            const SubwordEntry *entry = find_entry(segmenter, spelling);
            entry = entry == NULL && single ? &segmenter->unknown : entry;
            if (entry != NULL && (cuts[end].id == NONE || cuts[start].score + entry->score > cuts[end].score))
                cuts[end] = (SubwordCut){cuts[end].byte, start, entry->id, cuts[start].score + entry->score};
        }
}

/* A run of unknown characters is one subword. */
static void cut_most_probably(SubwordSegmenter *segmenter, size_t count, IntVector *out) {
    const SubwordCut *cuts = segmenter->cuts.items;
    const size_t before = out->count;
    score_cuts(segmenter, count);
    for (size_t end = count; end > 0; end = cuts[end].from)
        if (end == count || cuts[end].id != segmenter->unknown.id || VECTOR_LAST(*out) != cuts[end].id)
            VECTOR_PUSH(*out, cuts[end].id);
    for (size_t low = before, high = out->count; low + 1 < high; low++, high--) {
        const int id = out->items[low];
        out->items[low] = out->items[high - 1];
        out->items[high - 1] = id;
    }
}

void segmenter_run(SubwordSegmenter *segmenter, const Glyph *glyphs, size_t count, IntVector *out) {
    segmenter->word.count = 0;
    VECTOR_RESIZE(segmenter->cuts, count + 1);
    for (size_t i = 0; i <= count; i++) {
        segmenter->cuts.items[i] = (SubwordCut){.byte = segmenter->word.count, .id = NONE};
        if (i < count)
            utf8_append(&segmenter->word, glyphs[i]);
    }
    (segmenter->is_unigram ? cut_most_probably : cut_greedily)(segmenter, count, out);
}
