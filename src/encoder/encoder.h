/* A pretrained teacher: a sentence-transformers folder, run forward. docs/teacher.md says which work.
 *
 * A text's vector depends on the teacher and the text alone. It has the same bits whatever is encoded
 * with it, and on every instruction set, so callers may share texts among ranks as they like. */
#ifndef RETAG_ENCODER_ENCODER_H
#define RETAG_ENCODER_ENCODER_H

#include "base/str.h"

typedef struct Encoder Encoder;

Encoder *encoder_load(const char *folder, Error *error); /* or NULL */
void encoder_destroy(Encoder *encoder);                  /* accepts NULL */

int encoder_width(const Encoder *encoder);

/* Of the content of every file that was read, so it does not change when the folder moves. */
uint64_t encoder_checksum(const Encoder *encoder);

/* Fills `vectors`, [count][width]. Texts are UTF-8, as the user wrote them; each is cut at the teacher's
 * length limit. A call is at full speed from about a hundred short texts on, and its working memory does not
 * grow with their number. */
void encoder_run(Encoder *encoder, const Str *texts, size_t count, float *vectors);
/* Appends the ids of the subwords that encoder_run would read. */
void encoder_tokenise(Encoder *encoder, Str text, IntVector *subwords);

#endif
