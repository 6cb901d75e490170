/* Turns a record of named fields into a row. A record is a JSON object, whatever format it came
 * from. */
#ifndef RETAG_CORPUS_RECORD_H
#define RETAG_CORPUS_RECORD_H

#include "base/dict.h"
#include "corpus/format.h"
#include "corpus/json.h"

typedef enum { ROLE_TEXT, ROLE_ID, ROLE_INTENT, ROLE_SLOTS, ROLE_TAGS, ROLE_COUNT } Role;

/* For each role, the position of its field, or NONE. */
typedef struct {
    int fields[ROLE_COUNT];
} Roles;

Roles roles_find(const ReadOptions *options, const Json *record);

/* Fails if the text, or a column that the options name, is missing. The message lists the
 * record's fields. */
bool roles_check(const Roles *roles, const ReadOptions *options, const Json *record, Error *error);

void record_to_row(Reader *reader, const Json *record, const Roles *roles, Row *row);

#endif
