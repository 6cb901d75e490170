/* The first pass, which cuts a file into units. A cut depends only on the rows near it, so an edit changes
 * only its own unit, and a pass that starts in mid-file soon falls into step. Cuts fall between calls where
 * turns are grouped. */
#ifndef RETAG_READ_CUTTER_H
#define RETAG_READ_CUTTER_H

#include "base/sorter.h"
#include "read/units.h"

/* The turns that one call has in one unit are a SortRecord: the call's key, the unit's number, and these. */
enum { PIECE_STRETCH, PIECE_HASH, PIECE_TURNS, PIECE_BYTES };

/* A cut, and all that later cuts depend on. All zeros is the file's start. */
typedef struct {
    Position at;
    uint64_t rolling; /* a hash of the last rows */
    int64_t window;   /* how many rows that is */
    int64_t quiet;    /* the weight since the last row that offered a cut */
} Seam;

/* The part of a file that one rank cuts: up to the first of `later` that it meets, or else to the end. */
typedef struct {
    int file, number;
    Seam start;
    const Seam *later; /* in order; those that are all zeros do not count */
    int later_count;
    int met; /* set by the pass: among `later`, or NONE */
} FileStretch;

/* Appends the stretch's units, their calls' pieces, in which units count from its first, and lines for
 * notes_log. Unless the file has a size, it is frozen here, since today's log may still be growing. Fails
 * with STATUS_PARTIAL if the file cannot be read to the end, or is not understood; the latter gives no rows.
 */
bool units_cut(InputFile *file, FileStretch *stretch, const ReadOptions *options, Units *units,
               Sorter *pieces, Buffer *notes, Error *error);

/* Reads on from the start of some line to a cut that a pass over the whole file would make too, unless that
 * line lay inside a row. Gives all zeros if there is none before `limit`. */
Seam seam_find(Reader *reader, int64_t limit, const ReadOptions *options);

/* For a call that is too long, and has turns at that line or soon after. Fails if its column was named; else
 * its key joins `dissolved`, and the first gets a warning. */
bool call_judge_too_long(int64_t key, const char *path, int64_t line, const ReadOptions *options,
                         Dict *dissolved, Error *error);

#endif
