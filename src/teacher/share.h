/* Encoding a list of texts on all ranks together. */
#ifndef RETAG_TEACHER_SHARE_H
#define RETAG_TEACHER_SHARE_H

#include "base/dict.h"
#include "encoder/encoder.h"
#include "par/par.h"

/* Collective: every rank gives the same texts, and gets all of `vectors`, [count][encoder_width]. Equal texts
 * are encoded once. It reports progress, and fails only on a signal to stop. */
bool teacher_encode(Encoder *encoder, const Str *texts, size_t count, float *vectors, const Par *par,
                    Error *error);

/* The texts that one encoder was last given, and their vectors. All zeros is empty. */
typedef struct {
    Dict texts;
    FloatVector vectors;
} TeacherCache;

/* The same for distinct texts, of which it encodes only those that the cache lacks. They replace its content.
 */
bool teacher_encode_cached(Encoder *encoder, TeacherCache *cache, const Dict *texts, float *vectors,
                           const Par *par, Error *error);
void teacher_cache_free(TeacherCache *cache);

#endif
