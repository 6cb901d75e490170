/* What readers have to say of their files, without a flood from ten thousand that are alike. */
#ifndef RETAG_READ_NOTES_H
#define RETAG_READ_NOTES_H

#include "base/dict.h"

#define NOTE_REMARK "note: " /* starts a line that is no warning */

/* All zeros is empty. */
typedef struct {
    Dict kinds;
    IntVector counts; /* by kind */
    int hidden;       /* warnings */
} NoteLog;

void notes_merge(Buffer *notes, Str lines); /* appends those of a kind that it lacks */
void notes_log(NoteLog *log, Str lines);
void notes_end(NoteLog *log); /* says how many warnings were not shown, and frees it */

#endif
