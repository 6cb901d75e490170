/* Where each speech recogniser keeps the parts of a transcript. */
#ifndef RETAG_READ_RECOGNISERS_H
#define RETAG_READ_RECOGNISERS_H

#include "base/json.h"

/* Any string may be NULL. Places are paths, separated by spaces, of which the first with a value counts.
 * Marks are conditions separated by spaces, each of alternatives joined by |: a path that is there, or
 * PATH=VALUE. The position -1 is a list's last. A condition that starts with ! must not hold. */
typedef struct {
    const char *name;

    /* In the document. */
    const char *marks;
    const char *list; /* of turns, or of groups of words. Without it, the document is the only one */
    const char *call; /* its id */
    const char *kept; /* the names of the fields that every turn repeats, or * */
    const char
        *roster; /* a list of those who take part, each with a `speaker`, and `member` as in their turns */
    const char *spells; /* a list of the stretches that each `speaker` has, for words that name none */

    /* In an item of the list. */
    const char *item_marks; /* of one of the first */
    const char *skipped;    /* marks of one that is no turn */
    const char *polished;   /* a flag that is false in a turn which the stream may send again, punctuated */
    const char *best;       /* the likeliest alternative, which has the text and the words */
    const char *member;
    const char *words;     /* turns are built from this list, if it is named */
    const char *sentence;  /* what those words spell */
    const char *spellings; /* the names of other forms of the text */

    /* In a turn or a word. */
    const char *text, *speaker, *channel, *start, *end, *length;
    double units_a_second; /* of a time that is a bare number; 0 for seconds */

    bool ids_count;      /* a turn's `id` only counts within the call */
    bool items_abut;     /* a turn without a start follows the one that ended before it */
    bool lists_channels; /* an item's place in the list is its channel */
    bool needs_speakers; /* the words count only if they have speakers. A group may repeat all earlier ones */
    bool counts_from_one; /* the number 0 is no speaker and no channel */
    bool fills_file;      /* the marks are trusted only in a document that is the whole file */
    bool is_piece;        /* the document is a part of the file's call */
    bool is_common;       /* other logs look the same */
    bool may_be_words;    /* an option of the tool makes each item a word, or a part of one */
    bool is_unfinished;   /* the marks are those of a job that gave no transcript */
} Recogniser;

extern const Recogniser RECOGNISERS[]; /* in the order of trying; ends with one that has no name */

/* Which rows of the table an object could fit, by its own names alone, for the last few sets of names. */
typedef struct {
    struct {
        uint64_t names; /* a hash */
        uint64_t rows;  /* a bit for each */
    } known[16];
} RecogniserMemo;

uint64_t recognisers_recall(RecogniserMemo *memo, const Json *object);

const Json *recogniser_find(const Json *object, const char *places); /* or NULL; `object` may be anything */
bool recogniser_marks_hold(const Json *object, const char *marks);
double recogniser_time(const Recogniser *tool, const Json *object, const char *places); /* seconds, or NaN */

#endif
