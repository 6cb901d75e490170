/* The ways in which files write slots. Each adds to reader->spans, or rejects the row. */
#ifndef RETAG_READ_SPANS_H
#define RETAG_READ_SPANS_H

#include "read/format.h"

int words_count(Str text);     /* between spaces */
bool tag_is_prefixed(Str tag); /* like B-city */
bool tag_is_certain(Str tag);  /* that, or O */

/* Tags the code points from `start` to `end`, which follow those of the last call. `*open` says whether
 * the last span may go on, and starts false. Tags are BIO, BIOES, BILOU or bare labels. Chunks are those
 * of conlleval, where I- after O or after another label starts one. */
void spans_add_tag(Reader *reader, Str tag, int start, int end, bool *open);

/* One tag for each space-separated word of reader->text or, in a script without spaces, each character. */
void spans_from_tags(Reader *reader, Str tags);

/* Whether a list of strings is the text, but for its spaces. */
bool tokens_spell(const Json *tokens, Str text);

/* One tag for each of the tokens, if they spell reader->text; otherwise as spans_from_tags. */
void spans_from_tokens(Reader *reader, const Json *tokens, Str tags);

typedef enum {
    MARKUP_ANY,        /* in text that need not be marked up, so a label has no spaces */
    MARKUP_ANNOTATION, /* in a column that is there for it */
    MARKUP_RASA,       /* where [label : words] is text */
} Markup;

/* [words](label), [words]{"entity":"label"} or [label : words] in reader->text, which loses the markup. */
void spans_from_markup(Reader *reader, Markup markup);

/* Moves past the next [words](label:value) or [words]{"value":...}. False if there is none. */
bool markup_next_synonym(Str *rest, Arena *arena, Str *words, Str *value);

/* The same from a marked-up copy of reader->text. */
void spans_from_annotation(Reader *reader, Str annotated);

/* A list of objects with a label, a start and an end, or of [start, end, label]. */
void spans_from_json(Reader *reader, const Json *list);
void spans_reject(Reader *reader); /* as not understood */

/* The label of such an object, after its role and a dot if it has one; or empty. */
Str span_label(Arena *arena, const Json *object);

bool spans_are_unwanted(const Reader *reader); /* by --slots-column none */

/* Checks the labels, and trims and orders the spans; or drops them, if no slots are wanted. */
void spans_finish(Reader *reader);

/* With # for each separator that stands between two intents. */
Str intent_rejoin(Reader *reader, Str intent, const char *separator);

#endif
