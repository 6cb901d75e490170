/* Telling a list of turns from a list of unrelated records, in a document of no known make. */
#ifndef RETAG_READ_DIALOGUE_H
#define RETAG_READ_DIALOGUE_H

#include "base/json.h"
#include "read/options.h"

typedef enum {
    LIST_OF_RECORDS,
    LIST_OF_TURNS,
    LIST_OF_SPEAKER_PAIRS, /* ["agent", "Hi"], where a pair is usually a text and its intent */
    LIST_OF_EXCHANGES,     /* {"agent": "Hi", "customer": {"text": "Hello"}} */
} ListKind;

ListKind dialogue_judge(const Json *list); /* by its name and its first items */

bool dialogue_is_pair(const Json *value);       /* a list of a string and one more item */
bool dialogue_names_turns(const Json *list);    /* as `turns` or `utterances` does */
Str dialogue_party(const Json *member);         /* who speaks in that member of an exchange; or empty */
const Json *dialogue_speaker(const Json *turn); /* a field for the speaker that lacks a usual name; or NULL */
Str dialogue_id(const Json *call);              /* likewise for the call's id; or empty */

bool dialogue_has_text(const ReadOptions *options, const Json *value); /* at any depth */

/* Whether the turns, or words, start and end at whole numbers that are too far apart to be seconds. */
bool dialogue_has_milliseconds(const Json *list);

/* Whether the items have starts and ends, in order, as the segments or the words of one recording do. */
bool dialogue_is_timeline(const Json *list);

/* The list of turns that an object has beside their joined text; or NULL. */
const Json *dialogue_beside(const Json *object, Str text);

#endif
