/* Vectors from words alone: tf-idf over words and their pieces of 3 to 5 characters, projected on the
 * directions in which a sample varies most (latent semantic analysis). */
#ifndef RETAG_TOPICS_WORDSPACE_H
#define RETAG_TOPICS_WORDSPACE_H

#include "topics/sample.h"

enum { WORDSPACE_WIDTH = 256 };

typedef struct WordSpace WordSpace;

WordSpace *wordspace_learn(const TopicSample *sample);
void wordspace_destroy(WordSpace *space); /* accepts NULL */

/* Fills `vector`, of length 1 or zeros. Returns the share of the passage's length that the projection kept,
 * which is near 0 for words unlike any in the sample. */
float wordspace_embed(WordSpace *space, const PassageWords *passage, float *vector);

#endif
