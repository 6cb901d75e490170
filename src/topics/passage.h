/* A passage is what gets a topic: the turns of a call that are not context, or a row that stands alone. */
#ifndef RETAG_TOPICS_PASSAGE_H
#define RETAG_TOPICS_PASSAGE_H

#include "batch/batch.h"

enum { PASSAGE_BYTES = 4096 }; /* about five minutes of talk; the rest is not read */

/* No UTF-8 text holds these. */
#define PASSAGE_SEPARATOR '\xff' /* between turns */
#define PASSAGE_AGENT '\xfe'     /* before an agent's turn */

/* Replaces `passage`. Rejected and blank rows are left out. */
void passage_of_call(Buffer *passage, const Batch *batch, Range call);

typedef struct {
    Str text;
    int number; /* from 0 */
    bool is_agents;
    float weight; /* up to 1. Callers say early why they rang, and agents follow a script */
} PassageTurn;

/* Takes the next turn off `rest`. `turn` starts as zeros. */
bool passage_next_turn(Str *rest, PassageTurn *turn);

typedef struct {
    Range bytes; /* in PassageWords.text */
    int turn;
    float weight;   /* of its turn */
    bool is_number; /* a run of numbers and masks, which all read as 0 */
    bool unspaced;  /* one character of a script without spaces */
    bool follows;   /* the word before it, with at most a space or a hyphen between them */
} PassageWord;

/* Reused from passage to passage; all zeros is empty. */
typedef struct {
    Buffer text; /* the words in folded case, without punctuation: passages that share it count as one */
    VECTOR(PassageWord) words;
    Text turn;
} PassageWords;

void passage_split(PassageWords *split, Str passage);
void passage_words_free(PassageWords *split);

static inline Str passage_phrase(const PassageWords *split, size_t first, size_t last) {
    return str_slice(buffer_str(&split->text), (size_t)split->words.items[first].bytes.start,
                     (size_t)split->words.items[last].bytes.end);
}

#endif
