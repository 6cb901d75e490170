/* Normalised text and its tokens, with offsets into the original.
 *
 * Normal form: NFKC, quotes straightened, invisible format characters dropped, each run of white
 * space or control characters made one space and none at the ends. Case is kept. */
#ifndef RETAG_TEXT_TEXT_H
#define RETAG_TEXT_TEXT_H

#include "text/unicode.h"

/* Half open. */
typedef struct {
    int start, end;
} Range;

typedef struct {
    Range bytes; /* in Text.normal */
    Range key;   /* in Text.folded */
} Token;

enum { TEXT_PADDING = 16 };

/* Reused from row to row; all zeros is empty. */
typedef struct {
    Buffer normal;
    Buffer folded; /* `normal` with its case folded; past its end lie TEXT_PADDING zeros */
    VECTOR(Token) tokens;
    VECTOR(Range) origins; /* for each byte of `normal`, the original code points it came from */
    size_t unmoved;        /* so many origins, even past their count, are known to be their own bytes */
    bool ascii;            /* `normal` is */
} Text;

/* A token is a run of letters and digits, a clitic such as 's, or else one character with its
 * marks: punctuation, a symbol, or a letter of a script written without spaces. */
void text_set(Text *text, Str original);
void text_free(Text *text);

/* Appends the normal form of a piece of a pattern. Spaces are neither joined nor trimmed. */
void text_normalise_fragment(Buffer *normal, Str fragment);

static inline int text_length(const Text *text) {
    return (int)text->tokens.count;
}

static inline Str text_key(const Text *text, int token) {
    const Range key = text->tokens.items[token].key;
    return (Str){text->folded.items + key.start, (size_t)(key.end - key.start)};
}

/* The original code points of some bytes of `normal`, or of some tokens. Neither may be empty. */
static inline Range text_origin_of_bytes(const Text *text, Range bytes) {
    return (Range){text->origins.items[bytes.start].start, text->origins.items[bytes.end - 1].end};
}

static inline Range text_origin_of_tokens(const Text *text, Range tokens) {
    const Token *items = text->tokens.items;
    return text_origin_of_bytes(text,
                                (Range){items[tokens.start].bytes.start, items[tokens.end - 1].bytes.end});
}

/* The tokens that overlap some bytes of `normal`, or some original code points. May be empty. */
Range text_tokens_in_bytes(const Text *text, Range bytes);
Range text_tokens_in_origin(const Text *text, Range origin);

#endif
