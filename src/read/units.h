/* Units: runs of a file's rows, each about a tenth of a second of work. */
#ifndef RETAG_READ_UNITS_H
#define RETAG_READ_UNITS_H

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

typedef struct {
    const char *path;
    const char *copy; /* of its bytes, decompressed; or NULL */
    int64_t size, rows;
    uint64_t hash; /* of its units' hashes */
    Str error;     /* why it could not be read in full, or empty */
    bool has_turns, can_jump;
} InputFile;

Reader *input_file_open(const InputFile *file, const ReadOptions *options, Error *error); /* as reader_open */

/* All that it takes to read a unit, away from the tables of units and files. */
typedef struct {
    int number;
    Unit unit;
    InputFile file;
} UnitCard;

/* Keeps a file open between units, since a compressed one can only be read forwards. Set the first two. */
typedef struct {
    const ReadOptions *options;
    const Dict *dissolved; /* the keys of calls whose rows stand alone */
    Reader *reader;
    Unit last;
    Arena names; /* of the open file */
} UnitReader;

/* Replaces the batch's rows by those of the unit, in input order. */
bool unit_read(UnitReader *reader, const UnitCard *card, Batch *batch, Error *error);
void unit_reader_close(UnitReader *reader);

#endif
