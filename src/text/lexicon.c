#include "text/lexicon.h"

enum { RECENT_BITS = 13 };

/* The last short word with some hash, padded with zeros, which no word holds. */
struct RecentWord {
    uint64_t bytes[TEXT_PADDING / sizeof(uint64_t)];
    WordNumber number;
};

/* Kept words count up from WORD_EDGE, and overlong ones down from the top. */
WordNumber lexicon_number(Lexicon *lexicon, Str word) {
    if (word.size > LEXICON_WORD_BYTES)
        return UINT64_MAX - lexicon->overlong++;
    if (dict_count(&lexicon->words) == LEXICON_WORDS) {
        lexicon->forgotten += LEXICON_WORDS;
        dict_clear(&lexicon->words);
    }
    return WORD_EDGE + 1 + lexicon->forgotten + (WordNumber)dict_add(&lexicon->words, word);
}

/* The word's size decides no branch, which would be mispredicted. */
static WordNumber number_short_word(Lexicon *lexicon, Str word) {
    static const int64_t ONES_THEN_ZEROS[] = {-1, -1, 0, 0};
    uint64_t bytes[2];
    uint64_t mask[2];
    memcpy(bytes, word.data, sizeof bytes);
    memcpy(mask, (const char *)ONES_THEN_ZEROS + sizeof mask - word.size, sizeof mask);
    bytes[0] &= mask[0];
    bytes[1] &= mask[1];
    RecentWord *recent =
        &lexicon->recent[(bytes[0] + bytes[1] * GOLDEN_RATIO) * GOLDEN_RATIO >> (64 - RECENT_BITS)];
    if (((recent->bytes[0] ^ bytes[0]) | (recent->bytes[1] ^ bytes[1])) != 0)
        *recent = (RecentWord){{bytes[0], bytes[1]}, lexicon_number(lexicon, word)};
    return recent->number;
}

const WordNumber *lexicon_read(Lexicon *lexicon, const Text *text) {
    if (lexicon->recent == NULL)
        lexicon->recent = NEW_ARRAY(RecentWord, 1 << RECENT_BITS);
    VECTOR_RESIZE(lexicon->numbers, text->tokens.count);
    for (int token = 0; token < text_length(text); token++) {
        const Str word = text_key(text, token);
        lexicon->numbers.items[token] =
            word.size <= TEXT_PADDING ? number_short_word(lexicon, word) : lexicon_number(lexicon, word);
    }
    return lexicon->numbers.items;
}

void lexicon_free(Lexicon *lexicon) {
    dict_free(&lexicon->words);
    free(lexicon->recent);
    VECTOR_FREE(lexicon->numbers);
}
