/* What subtitles and saved captions share. */
#ifndef RETAG_READ_CUES_H
#define RETAG_READ_CUES_H

#include "read/format.h"

typedef struct {
    int64_t line;
    Str name, speaker; /* each may be empty */
    double start, end; /* each may be NaN */
} Cue;

bool cue_parse_timing(Str line, Cue *cue); /* START --> END, and whatever follows */

/* Moves past the "(speaker 0)" of whisper.cpp or the "[speaker 0]" of Deepgram, and gives the number. */
bool cue_take_numbered_speaker(Str *line, Str *speaker);

/* Adds a turn of the file's call. */
void cue_add(Reader *reader, const Cue *cue, Str text);

/* Ends the last turn where this cue does. False, and nothing is done, if their texts differ. */
bool cue_prolong(Reader *reader, const Cue *cue, Str text);

#endif
