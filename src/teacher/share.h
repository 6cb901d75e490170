/* Encoding a list of texts on all ranks together. */
#ifndef RETAG_TEACHER_SHARE_H
#define RETAG_TEACHER_SHARE_H

#include "encoder/encoder.h"
#include "par/par.h"

/* Collective: every rank gives the same texts, and gets all of `vectors`, [count][encoder_width]. Equal texts
 * are encoded once. It reports progress, and fails only on a signal to stop. */
bool teacher_encode(Encoder *encoder, const Str *texts, size_t count, float *vectors, const Par *par,
                    Error *error);

#endif
