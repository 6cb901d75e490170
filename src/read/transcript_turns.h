/* Makes records of the turns that were found in a transcript. */
#ifndef RETAG_READ_TRANSCRIPT_TURNS_H
#define RETAG_READ_TRANSCRIPT_TURNS_H

#include "read/origin.h"
#include "read/recognisers.h"
#include "read/speech.h"

typedef struct {
    const Origin *origin;
    const Recogniser *tool;
    Arena *arena;
    const Json *first, *end; /* the items */
    SpeechVector speech;
    bool is_joined; /* its turns were built from words */
} Transcript;

void transcript_add_turns(const Transcript *transcript);

/* A call id of the usual kind, in the document or around it; or NULL. */
const Json *transcript_find_own_call(const Origin *origin);

#endif
