/* Builds turns from timed words. */
#ifndef RETAG_READ_SPEECH_H
#define RETAG_READ_SPEECH_H

#include "base/json.h"

/* A word, or a turn. */
typedef struct {
    const Json *place;             /* in the document; a turn's first word */
    const Json *speaker, *channel; /* each may be NULL */
    Str text;
    double start, end; /* in seconds, or NaN */
    const Json *field; /* that the text comes from, or NULL */
} Speech;

typedef VECTOR(Speech) SpeechVector;

/* Replaces the words, which are in order on each channel, by turns in the order of their starts. A turn ends
 * where another party speaks, but not where it only speaks over it; at a long pause; and, if nothing tells
 * the parties apart, with its sentence. */
void speech_join(SpeechVector *words, Arena *arena);

/* Starts each turn that has only an end where the latest earlier one ended, on whichever channel. */
void speech_abut(SpeechVector *turns);

#endif
