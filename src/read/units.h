/* Cuts a file into units: stretches of rows, each about a tenth of a second of work. The cuts depend on the
 * rows near them, so an edit changes only its own unit, and they fall between calls where turns are grouped.
 */
#ifndef RETAG_READ_UNITS_H
#define RETAG_READ_UNITS_H

#include "base/sorter.h"
#include "read/reader.h"

enum { UNIT_PLACE_BITS = 16 }; /* COLUMN_PLACE is the unit's number, shifted by these, plus the row's in it */

typedef struct {
    int file;
    int turns, rows; /* all that it has; those that are not context */
    bool is_open;    /* one of its calls has turns in another unit too */
    Position start;
    int64_t bytes;
    uint64_t content; /* of its rows' hashes */
    uint64_t hash; /* what files know it by: all that decides its labels, unless the input is confidential */
} Unit;

typedef VECTOR(Unit) Units;

/* The turns that one call has in one unit are a SortRecord: the call's key, the unit's number, and these. */
enum { PIECE_FILE, PIECE_HASH, PIECE_TURNS, PIECE_BYTES };

typedef struct {
    const char *path;
    int64_t size, rows;
    uint64_t hash; /* of its units' hashes */
    Str error;     /* why it could not be read in full, or empty */
    bool has_turns;
} InputFile;

/* Reads the whole file, whose size is frozen here, since today's log may still be growing. Appends its units,
 * and their calls' pieces, in which units count from the file's first. Appends lines for notes_log. Fails
 * with STATUS_PARTIAL if the file cannot be read to its end, or is not understood; the latter gives no rows.
 */
bool units_cut(InputFile *file, int number, const ReadOptions *options, Units *units, Sorter *pieces,
               Buffer *notes, Error *error);

/* For a call that is too long, and has turns at that line or soon after. Fails if its column was named; else
 * its key joins `dissolved`, and the first gets a warning. */
bool call_judge_too_long(int64_t key, const char *path, int64_t line, const ReadOptions *options,
                         Dict *dissolved, Error *error);

/* Keeps a file open between units, since a compressed one can only be read forwards. Set the first three. */
typedef struct {
    const InputFile *files;
    const ReadOptions *options;
    const Dict *dissolved; /* the keys of calls whose rows stand alone */
    Reader *reader;
    const Unit *last;
} UnitReader;

/* Replaces the batch's rows by those of the unit with that number, in input order. */
bool unit_read(UnitReader *reader, const Unit *unit, int number, Batch *batch, Error *error);
void unit_reader_close(UnitReader *reader);

#endif
