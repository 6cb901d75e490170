/* From the vectors of a text's subwords to one vector. */
#ifndef RETAG_ENCODER_POOLING_H
#define RETAG_ENCODER_POOLING_H

#include "encoder/hub.h"
#include "kernel/kernel.h"

typedef enum { SUBWORDS_FIRST, SUBWORDS_MAXIMUM, SUBWORDS_MEAN, SUBWORDS_SUM_OVER_ROOT } SubwordPooling;

bool pooling_load(SubwordPooling *pooling, HubFolder *folder, Str module, Error *error);
void pooling_run(SubwordPooling pooling, Matrix states, float *vector);
void pooling_normalise(float *vector, int width); /* to length 1, unless it is 0 */

#endif
