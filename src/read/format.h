/* What a format implements, and what the reader gives it to work with. */
#ifndef RETAG_READ_FORMAT_H
#define RETAG_READ_FORMAT_H

#include "base/dict.h"
#include "base/json.h"
#include "base/span.h"
#include "read/clock.h"
#include "read/fields.h"
#include "read/options.h"
#include "read/position.h"
#include "read/recognisers.h"
#include "read/source.h"

enum { SAMPLE_BYTES = 64 << 10 }; /* the start of a file, on which everything is detected */

typedef struct Reader Reader;

/* A format has `next` or `load`. Its other functions may be NULL. */
typedef struct {
    const char *name;
    const char *suffixes; /* of its files' names, separated by spaces */
    const char *claims;   /* suffixes of other formats, under which it is recognised all the same */
    bool (*recognise)(Str start, const ReadOptions *options);
    bool (*open)(Reader *reader, Error *error);
    bool (*next)(Reader *reader); /* fills in the current row; false at the end */
    bool (*load)(Reader *reader); /* adds a document's records, if it has any; false at the end */
    void (*close)(void *state);
    bool skims;    /* `next` heeds Reader.skimming, and consumes nothing on the call that returns false */
    bool is_lined; /* reading can start at a row's line */
    bool has_columns;
    bool is_binary; /* it is known by its first bytes alone, and opens the file itself */
} Format;

extern const Format FORMAT_TEXT, FORMAT_CSV, FORMAT_TSV, FORMAT_JSONL, FORMAT_JSON, FORMAT_YAML,
    FORMAT_MARKDOWN, FORMAT_SEQ, FORMAT_CONLL, FORMAT_IOB, FORMAT_VTT, FORMAT_SRT, FORMAT_CAPTIONS,
    FORMAT_RESULT, FORMAT_PARQUET;

const Format *format_named(const char *name, Error *error); /* NULL on failure */
const Format *format_detect(const char *path, Str start, const ReadOptions *options, Error *error);

/* What a document's format expects of a record's labels. */
typedef enum {
    DIALECT_PLAIN,
    DIALECT_RASA,   /* all slots are given, and + joins intents */
    DIALECT_SPARSE, /* a record without spans has none, if others in the file have some */
} Dialect;

/* A row in waiting. Its strings lie in Reader.document. */
typedef struct {
    int64_t line;
    const Json *value;     /* an object; NULL if it is rejected */
    const Json *inherited; /* members of the objects around it, linked by `next` */
    const char *text_path; /* within `value`; NULL for the usual names */
    Str call;              /* its call's name, for want of an id among its fields; or empty */
    Dialect dialect;
    Str reason, raw; /* of a rejected one */
    bool in_milliseconds;
} Record;

/* How the options fitted the records so far. One record may lack a column, but not all of them. */
typedef struct {
    bool fitted, missed;
    Error first_miss;
    uint64_t where_found; /* a bit for each condition whose column some record had */
    bool selected, excluded;
    Dict passed_over; /* the first values that made --where leave a row out */
} Fit;

/* What places a row in a call. */
typedef struct {
    Str call, speaker, reason;
    int64_t key, role_fields; /* as COLUMN_CALL_KEY and COLUMN_ROLE_FIELDS */
    TurnTime start;
    double end, order; /* or NaN */
    double day;        /* as COLUMN_DAY, if the start is a time of day */
    bool context;
} TurnFacts;

struct Reader {
    char *path;
    ReadOptions options;
    const Format *format;
    void *state; /* the format's own */
    Source *source;
    int64_t line;    /* the next to be read */
    uint64_t layout; /* a hash of the format and of what `open` found */
    bool failed;     /* the format found the file broken, as `error` says */
    Error error;
    Buffer notes; /* warnings, one a line */
    int64_t moved_spans;
    Fit fit;
    RoleMemo role_memo;
    RecogniserMemo recogniser_memo;

    Buffer scratch;
    bool met_markup, met_tags, omits_empty_slots;
    int64_t unanswered; /* tasks of an annotation tool that have no accepted answer */
    Buffer shape;       /* the tool that wrote the first document, or where its rows were found */
    bool guessed_shape;
    const char *encoding;
    StrVector own_where;  /* what is left of options.where, for a file that lacks some of its columns */
    bool in_milliseconds; /* times that are bare numbers are */
    Buffer *role_names;   /* by Role, the first field that had it; NULL unless they are wanted */
    int64_t call_scope;   /* for call_key */
    bool has_turns;       /* some row has, or may have, a call, a speaker or a time */
    bool noted_time;

    /* The current row, which goes into the batch once the format and the checks are done with it. */
    bool skimming; /* only its end and its call's key are wanted */
    Arena arena;
    int64_t first_line;
    Str text, id, intent;
    Str fault;           /* why it is rejected, or empty. Its text is then the record as written */
    const Json *carried; /* an object of its other columns, or NULL */
    SpanVector spans;
    Dialect dialect;
    TurnFacts turn;
    bool repaired;    /* bytes that were not UTF-8 became U+FFFD */
    bool slots_known; /* the format says that it has no other spans */
    bool marked_up;   /* its spans were written inside its text */
    bool left_out;    /* it is not wanted */

    Arena document;
    VECTOR(Record) records;
    bool document_repaired;
    bool starts_group; /* the document is the first of some that are decoded together */
    Position place;    /* of the next record, while any are waiting */

    /* Where rows cannot be skimmed, the hash is of the rows themselves. */
    bool skims;
    bool must_parse; /* `open` may set this, to forbid skimming */
    uint64_t row_hash;
    size_t row_bytes;
};

void reader_start_row(Reader *reader); /* makes the current row blank */

/* Takes a line as valid UTF-8; false at the end. A line that is not whole rejects the row. */
bool reader_line(Reader *reader, Str *line);

/* Valid UTF-8 for the bytes: themselves, or a copy that lasts as long as the row, or the document. */
Str reader_repair(Reader *reader, Str bytes);
Str reader_repair_aside(Reader *reader, Str bytes); /* for what is not the row's content */
Str reader_repair_document(Reader *reader, Str bytes);

/* The first reason stands. Returns false. */
bool reader_reject(Reader *reader, const char *format, ...) PRINTF_LIKE(2);

void reader_add_rejected(Reader *reader, int64_t line, Str raw, const char *format, ...) PRINTF_LIKE(4);

void reader_note_role(Reader *reader, int role,
                      const Json *field); /* for Reader.role_names; `field` may be NULL */

/* Gives up on the rest of the file, naming it and the line. Returns false. */
bool reader_fail(Reader *reader, int64_t line, const char *format, ...) PRINTF_LIKE(3);

/* Opens the file of labels at `path`, or a compressed copy of it. Leaves `*source` NULL if there is none. */
bool companion_open(const Reader *reader, const char *path, Source **source, Error *error);

/* Folds what `open` found by looking ahead into the hash of every unit. */
void reader_add_to_layout(Reader *reader, const void *bytes, size_t size);

#endif
