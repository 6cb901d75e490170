/* The runs of a few words that are common in some topic, and the specimens that hold each. None has a number
 * or a mask in it, or crosses one. */
#ifndef RETAG_TOPICS_PHRASES_H
#define RETAG_TOPICS_PHRASES_H

#include "topics/topics.h"

typedef struct {
    int phrase;
    int turn;     /* the weightiest that has it */
    float weight; /* how much that turn should count in a name */
} PhraseUse;

typedef struct {
    int content; /* how many of its words carry meaning; a character without spaces is half a word */
    bool whole;  /* it starts and ends with such a word */
    float mass;  /* the weights of the specimens that hold it */
    float early; /* the same, each times the weight of the use */
} PhraseFacts;

/* All zeros is empty. */
typedef struct {
    Dict texts;
    VECTOR(PhraseFacts) facts;
    VECTOR(PhraseUse) uses;
    VECTOR(size_t) starts; /* by specimen, and one more */
    float mass;            /* of all specimens */
} PhraseIndex;

void phrase_index_build(PhraseIndex *index, const TopicSet *topics, const TopicSample *sample);
void phrase_index_free(PhraseIndex *index);

#define EACH_PHRASE_USE(use, index, specimen)                                          \
    for (const PhraseUse *use = (index)->uses.items + (index)->starts.items[specimen]; \
         use < (index)->uses.items + (index)->starts.items[(specimen) + 1]; use++)

bool word_is_function(Str word); /* of English, in folded case: it names no topic */

Str specimen_turn(const TopicSample *sample, int specimen, int number);

#endif
