#include "rules/phrase_hits.h"

void phrase_hits_set(PhraseHits *hits, const Text *text) {
    phrases_set(&hits->phrases, text);
    for (int type = 0; hits->ends.count > 0 && type < VALUE_TYPE_COUNT; type++)
        hits->places[type].count = 0;
    hits->ends.count = 0;
}

void phrase_hits_free(PhraseHits *hits) {
    phrases_free(&hits->phrases);
    for (int type = 0; type < VALUE_TYPE_COUNT; type++)
        VECTOR_FREE(hits->places[type]);
    VECTOR_FREE(hits->ends);
}

static const int *ends_from(PhraseHits *hits, ValueType type, int token) {
    const Text *text = hits->phrases.text;
    IntVector *places = &hits->places[type];
    if (places->count == 0)
        VECTOR_ZERO(*places, text->tokens.count);
    if (places->items[token] == 0) {
        PhraseEnds found;
        phrases_ends(&hits->phrases, type, token, &found);
        places->items[token] = 1 + (int)hits->ends.count;
        for (int i = 0; i < found.count; i++)
            VECTOR_PUSH(hits->ends, text->tokens.items[found.tokens[i] - 1].bytes.end);
        VECTOR_PUSH(hits->ends, NONE);
    }
    return hits->ends.items + places->items[token] - 1;
}

bool phrase_hits_contain(PhraseHits *hits, ValueType type, Range bytes) {
    const Text *text = hits->phrases.text;
    const Range tokens = text_tokens_in_bytes(text, (Range){bytes.start, bytes.start + 1});
    if (tokens.start >= tokens.end || text->tokens.items[tokens.start].bytes.start != bytes.start)
        return false;
    for (const int *end = ends_from(hits, type, tokens.start); *end != NONE; end++)
        if (bytes.end == NONE || *end == bytes.end)
            return true;
    return false;
}
