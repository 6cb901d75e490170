/* Reads any input format as a stream of rows. docs/formats.md describes the formats. */
#ifndef RETAG_READ_READER_H
#define RETAG_READ_READER_H

#include "batch/labels.h"
#include "read/options.h"
#include "read/position.h"

typedef struct Reader Reader;

bool read_options_check(const ReadOptions *options, Error *error);

/* Reads the first `size` bytes, or all if that is negative. Returns NULL on failure: with
 * STATUS_PARTIAL if this one file is unreadable, and another status if the options do not fit it. */
Reader *reader_open(const char *path, int64_t size, const ReadOptions *options, Error *error);
void reader_close(Reader *reader);

/* Appends a row, with the input columns but COLUMN_FILE, and the gold ones if the options ask for labels. Its
 * texts are valid UTF-8. Its turn's place is left to batch_group_calls. With NULL it only finds the row's
 * end. False at the end. */
bool reader_next(Reader *reader, Batch *batch);

/* Whether any row so far had its spans written inside its text. */
bool reader_met_markup(const Reader *reader);

/* Whether the file has spans, and is of a kind that says nothing of a row that has none. */
bool reader_omits_empty_slots(const Reader *reader);

/* For the end of a pass over the whole file. Warns of what had to be guessed. Fails as reader_open does:
 * with STATUS_PARTIAL if the rows ended early, and another status if the options fitted none of them. */
bool reader_check(const Reader *reader, Error *error);
bool reader_conclude(const Reader *reader, Buffer *notes,
                     Error *error); /* the same, with lines for notes_log */

/* Sets options->where_is_shared if these are several files, and each column of `where` is in one of them. */
void read_options_share_where(ReadOptions *options, const StrVector *names);

/* For unlabelled reading. A seek goes forwards, to a position that a reader of the same file gave. */
Position reader_position(const Reader *reader);
void reader_seek(Reader *reader, Position position);
bool reader_can_jump(const Reader *reader); /* a seek costs next to nothing */

/* Whether several readers could each take a part of the file, and lose no check. Uses up a row. */
bool reader_can_share(Reader *reader);

/* Goes past the first line end at or after `offset`, counting lines but reading no rows. */
void reader_skip_lines(Reader *reader, int64_t offset);

/* What a pass that keeps no rows learns of each. */
typedef struct {
    uint64_t hash; /* of all that decides it: format, header and record */
    int64_t call_key, bytes;
    bool is_context;
    bool starts_group; /* of rows that are decoded together, so that a unit had better start here too */
} RowMark;

RowMark reader_mark(const Reader *reader);   /* of the row that reader_next last gave */
bool reader_has_turns(const Reader *reader); /* so far: a call, a speaker or a time, or a column for one */
bool reader_find_turns(Reader *reader);      /* the same of the whole file, reading on as far as need be */

#endif
