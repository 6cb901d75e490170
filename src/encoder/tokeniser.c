#include "encoder/tokeniser.h"

#include <utf8proc.h>

#include "base/utf8.h"

typedef struct {
    SubwordTokeniser *tokeniser;
    IntVector *out;
    size_t full; /* the count of `out` past which subwords are dropped */
} SubwordSink;

typedef void GlyphStage(SubwordSink *sink, const Glyph *glyphs, size_t count);

void glyphs_decode(GlyphVector *glyphs, Str text) {
    glyphs->count = 0;
    VECTOR_RESERVE(*glyphs, 1);
    for (size_t position = 0; position < text.size;)
        VECTOR_PUSH(*glyphs, utf8_next(text, &position));
}

static bool has_room(const SubwordSink *sink) {
    return sink->out->count < sink->full;
}

/* With a word mark, a word starts at each space or mark, and the first one gets a mark too. */
static void add_word(SubwordSink *sink, const Glyph *glyphs, size_t count) {
    SubwordTokeniser *tokeniser = sink->tokeniser;
    const int32_t mark = tokeniser->word_mark;
    if (mark == 0) {
        segmenter_run(&tokeniser->segmenter, glyphs, count, sink->out);
        return;
    }
    for (size_t i = 0; i < count && has_room(sink);) {
        tokeniser->word.count = 0;
        VECTOR_PUSH(tokeniser->word, mark);
        i += glyphs[i] == ' ' || glyphs[i] == mark;
        for (; i < count && glyphs[i] != ' ' && glyphs[i] != mark; i++)
            VECTOR_PUSH(tokeniser->word, glyphs[i]);
        segmenter_run(&tokeniser->segmenter, tokeniser->word.items, tokeniser->word.count, sink->out);
    }
}

/* For BERT, ASCII's symbols count too. */
static bool is_punctuation(int32_t code) {
    if (code < 0x80)
        return code > ' ' && code <= '~' && !ascii_is_letter((char)code) && !ascii_is_digit((char)code);
    const utf8proc_category_t category = utf8proc_category(code);
    return category >= UTF8PROC_CATEGORY_PC && category <= UTF8PROC_CATEGORY_PO;
}

static void split_words(SubwordSink *sink, const Glyph *glyphs, size_t count) {
    size_t start = 0;
    for (size_t i = 0; i < count && has_room(sink); i++) {
        const bool alone = sink->tokeniser->splits_at_punctuation && is_punctuation(glyphs[i]);
        if (!alone && !(sink->tokeniser->splits_at_spaces && glyph_is_space(glyphs[i])))
            continue;
        add_word(sink, glyphs + start, i - start);
        if (alone)
            add_word(sink, glyphs + i, 1);
        start = i + 1;
    }
    if (has_room(sink))
        add_word(sink, glyphs + start, count - start);
}

/* The longest added subword that starts the glyphs, or NULL. */
static const AddedSubword *match_added(const AddedSubwordVector *added, const Glyph *glyphs, size_t count) {
    const AddedSubword *best = NULL;
    for (size_t i = 0; i < added->count; i++) {
        const GlyphVector *spelling = &added->items[i].spelling;
        size_t same = 0;
        while (same < MIN(count, spelling->count) && spelling->items[same] == glyphs[same])
            same++;
        if (same == spelling->count && same > (best != NULL ? best->spelling.count : 0))
            best = &added->items[i];
    }
    return best;
}

/* Gives the added subwords, and hands what lies between them to the next stage. */
static void split_added(SubwordSink *sink, const AddedSubwordVector *added, const Glyph *glyphs, size_t count,
                        GlyphStage *next) {
    size_t done = 0;
    for (size_t i = 0; i < count && has_room(sink); i = MAX(i + 1, done)) {
        const AddedSubword *found = match_added(added, glyphs + i, count - i);
        if (found == NULL)
            continue;
        size_t start = i;
        size_t end = i + found->spelling.count;
        while (found->takes_left && start > done && glyph_is_space(glyphs[start - 1]))
            start--;
        while (found->takes_right && end < count && glyph_is_space(glyphs[end]))
            end++;
        next(sink, glyphs + done, start - done);
        VECTOR_PUSH(*sink->out, found->id);
        done = end;
    }
    if (has_room(sink))
        next(sink, glyphs + done, count - done);
}

static void normalise(SubwordSink *sink, const Glyph *glyphs, size_t count) {
    const GlyphVector *normal = normaliser_run(&sink->tokeniser->normaliser, glyphs, count);
    split_added(sink, &sink->tokeniser->normalised, normal->items, normal->count, split_words);
}

/* Python's white space includes ASCII's four separators. */
static bool is_stripped(Glyph glyph) {
    return glyph_is_space(glyph) || (glyph >= 0x1C && glyph <= 0x1F);
}

void tokeniser_run(SubwordTokeniser *tokeniser, Str text, IntVector *out) {
    SubwordSink sink = {tokeniser, out, out->count + (size_t)tokeniser->limit - 1};
    glyphs_decode(&tokeniser->text, text);
    const GlyphVector *glyphs =
        normaliser_run(&tokeniser->casing, tokeniser->text.items, tokeniser->text.count);
    size_t start = 0;
    size_t end = glyphs->count;
    while (start < end && is_stripped(glyphs->items[start]))
        start++;
    while (start < end && is_stripped(glyphs->items[end - 1]))
        end--;
    VECTOR_PUSH(*out, tokeniser->opening);
    split_added(&sink, &tokeniser->raw, glyphs->items + start, end - start, normalise);
    out->count = MIN(out->count, sink.full);
    VECTOR_PUSH(*out, tokeniser->closing);
}
