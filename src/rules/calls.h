/* Matching rules against the turns of a call, in order. docs/call-rules.md gives the meanings.
 *
 *     call_walk_start(walk);
 *     for each turn:
 *         call_walk_enter(walk, speaker);
 *         one of matcher_run_turn, matcher_run_cues, matcher_run_named and call_walk_note */
#ifndef RETAG_RULES_CALLS_H
#define RETAG_RULES_CALLS_H

#include "rules/rules.h"

/* The name of a speaker's party: normalised, folded, and taken through the `speaker` lines. A blank speaker
 * is unknown, and gives an empty name. The result is valid until `scratch` changes. */
Str ruleset_party(const RuleSet *rules, Str speaker, Text *scratch);
int ruleset_find_party(const RuleSet *rules, Str speaker, Text *scratch); /* in RuleSet.speakers, or NONE */

/* A joined intent, a#b, is a filler if it is listed, or if all its parts are. */
bool ruleset_is_filler(const RuleSet *rules, Str intent);

/* A place in a call, for one rule set, which must outlive it. */
typedef struct CallWalk CallWalk;

CallWalk *call_walk_create(const RuleSet *rules);
void call_walk_destroy(CallWalk *walk);

void call_walk_start(CallWalk *walk); /* a new call */

/* Moves on to the next turn, also an empty one. `speaker` is as written, or its party's name. */
void call_walk_enter(CallWalk *walk, Str speaker);

/* Records which rules fired on this turn, for a caller that remembers them and so matches nothing. */
void call_walk_note(CallWalk *walk, const int *fired, int count);

/* A few bytes, perhaps NUL among them: turns with equal texts and equal keys have equal matches. With an
 * empty key, they are those of matcher_run. It is valid until the next turn is entered. */
Str call_walk_key(const CallWalk *walk);

bool call_walk_admits(const CallWalk *walk, const Rule *rule); /* whether its options hold in this turn */
bool call_walk_wants_cues(const CallWalk *walk); /* whether any cue is for this turn's speaker */
bool call_walk_is_named(const CallWalk *walk);   /* whether any rule names that speaker */

/* Both match the turn that was entered, and note what fired. An empty turn matches nothing, and gets no
 * default. The second is for a turn that is only context: it fills only `fired` and `gave_up`, and does
 * not read `text` unless call_walk_wants_cues. */
const Matches *matcher_run_turn(Matcher *matcher, CallWalk *walk, const Text *text);
const Matches *matcher_run_cues(Matcher *matcher, CallWalk *walk, const Text *text);

/* As matcher_run_turn, with only the cues, the vetoes and the rules that name the speaker, and no default. */
const Matches *matcher_run_named(Matcher *matcher, CallWalk *walk, const Text *text);

#endif
