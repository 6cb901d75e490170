/* Passages as vectors of length 1: the words' view, and beside it the teacher's, each centred on a sample. */
#ifndef RETAG_TOPICS_SPACE_H
#define RETAG_TOPICS_SPACE_H

#include "encoder/encoder.h"
#include "topics/vectors.h"
#include "topics/wordspace.h"

/* All zeros is empty. */
typedef struct {
    Encoder *teacher; /* borrowed, or NULL */
    WordSpace *words;
    float word_share; /* of a cosine */
    int width;
    float *mean;
    PassageWords split;
} TopicSpace;

/* All zeros is empty. */
typedef struct {
    Matrix vectors;
    float *known; /* by passage, from 0 to 1: how much of it the vector stands for */
} PassageVectors;

/* Collective, and fails only on a signal to stop. Gives the specimens' vectors too. */
bool space_learn(TopicSpace *space, PassageVectors *specimens, const TopicSample *sample, Encoder *teacher,
                 const Par *par, Error *error);
void space_free(TopicSpace *space);

/* A vector depends on its passage alone. */
PassageVectors space_embed(TopicSpace *space, const StrVector *passages);
void passage_vectors_free(PassageVectors *embedded);

#endif
