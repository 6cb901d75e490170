/* Finding the fields of a record by name. A record is a JSON object, whatever format it came from. */
#ifndef RETAG_READ_FIELDS_H
#define RETAG_READ_FIELDS_H

#include "base/json.h"
#include "read/options.h"

/* Equal but for case, spaces, hyphens and underscores. */
bool names_match(Str a, Str b);
bool name_is_among(Str name, const char *names); /* which spaces separate; may be NULL */

/* The field with that name, or with that path of names and list positions joined by dots; or NULL. */
const Json *field_find(const Json *record, Str name);

bool field_is_text(const Json *field); /* not an object, nor a list of anything but strings */

/* A table's cell may hold a list or an object, as JSON or as Python prints it. Any other field is returned.
 */
const Json *field_unpack(const Json *field, Arena *arena);
Str field_text(const Json *field, char separator, Arena *arena); /* a list, as of words or tags, is joined */

typedef enum {
    ROLE_TEXT,
    ROLE_ID,
    ROLE_CALL,
    ROLE_SPEAKER,
    ROLE_TIME,
    ROLE_END,
    ROLE_ORDER,
    ROLE_INTENT, /* this and the rest are labels */
    ROLE_REASON,
    ROLE_SLOTS,
    ROLE_TAGS,
    ROLE_MARKUP,
    ROLE_COUNT,
} Role;

typedef struct {
    const Json *fields[ROLE_COUNT]; /* each may be NULL */
    bool exported;                  /* the record is a row of an earlier result */
} Roles;

const Json *role_find(const ReadOptions *options, const Json *record, Role role);
Roles roles_find(const ReadOptions *options, const Json *record);

/* False only if no field of that name, which may be spelt as in the file, can give a row a call, a speaker or
 * a time. */
bool name_may_place_turn(const ReadOptions *options, Str name);

/* Where the roles lay in the last record. All zeros is empty; free `shape`. */
typedef struct {
    Buffer shape;           /* the text column that was asked for, and each member's kind and name */
    int places[ROLE_COUNT]; /* among the members, or NONE */
    bool exported;
} RoleMemo;

/* As roles_find, but quick for a record like the last. Of the options, only the text column may change. */
Roles roles_recall(RoleMemo *memo, const ReadOptions *options, const Json *record);

/* Fails if the text, or a column that the options name, is missing. The message lists the fields. */
bool roles_check(const Roles *roles, const ReadOptions *options, const Json *record, Error *error);

/* Fails, saying that `record` has no such column and which it has. */
bool fields_fail_missing(const ReadOptions *options, const Json *record, Str name, const char *option,
                         Error *error);

#endif
