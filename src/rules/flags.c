/* Flags are judged in Kleene's three-valued logic, where a missing time makes a comparison MAYBE: "and" is
 * the minimum and "or" the maximum. Each condition takes a few passes over columns with a Truth for each
 * turn. */
#include "rules/flags.h"

#include <math.h>

#include "rules/conditions.h"

typedef enum { TRUTH_NO, TRUTH_MAYBE, TRUTH_YES } Truth;

enum { FORWARD = 1, BACKWARD = -1 };

/* Half a millisecond, so that the rounding of large or decimal times decides nothing. */
static const double TIME_SLACK = 5e-4;

typedef struct {
    const RuleSet *rules;
    const FlagTurn *turns;
    int count;
    double earliest, latest; /* of the starts; NaN if there is none */
    bool has_ends;
    Truth *events[2], *near;             /* by turn, for the condition at hand */
    bool *line_evidence, *flag_evidence; /* by turn */
} FlagJudge;

static Truth truth_of(bool holds) {
    return holds ? TRUTH_YES : TRUTH_NO;
}

static Truth truth_not(Truth truth) {
    return (Truth)(TRUTH_YES - truth);
}

static Truth at_most(double distance, double most) {
    return isnan(distance) ? TRUTH_MAYBE : truth_of(distance <= most + TIME_SLACK);
}

static bool has_named_event(const RuleSet *rules, const FlagTurn *turn, const TurnEvent *event) {
    bool found = false;
    if (event->kind == EVENT_CUE) {
        for (int i = 0; !found && i < turn->fired_count; i++)
            found = rules->rules.items[turn->fired[i]].cue == event->cue;
    } else if (event->kind == EVENT_SLOT) {
        for (int i = 0; !found && i < turn->labels.span_count; i++)
            found = label_stands_for(event->label, turn->labels.spans[i].label);
    } else {
        found = str_equal(turn->labels.intent, event->label);
        for (Str rest = turn->labels.intent, part; !found && str_next_piece(&rest, '#', &part);)
            found = str_equal(part, event->label);
    }
    return found;
}

/* A silence starts when every earlier turn has ended. Of missing ends, only the last turn's leaves doubt. */
static void find_silences(const FlagJudge *judge, double seconds, Truth *found) {
    double ended = NAN;
    for (int t = 0; t < judge->count; t++) {
        const FlagTurn *turn = &judge->turns[t];
        found[t] = t > 0 ? truth_not(at_most(turn->start - ended, seconds)) : TRUTH_NO;
        if (found[t] == TRUTH_YES && isnan(turn[-1].end))
            found[t] = TRUTH_MAYBE;
        ended = fmax(ended, turn->end);
    }
}

/* The greatest of some values, and the greatest that came from any other party than that one. */
typedef struct {
    Str party;
    double best, best_of_others;
} PartyMaximum;

static double maximum_without(const PartyMaximum *maximum, Str party) {
    return str_equal(maximum->party, party) ? maximum->best_of_others : maximum->best;
}

static void maximum_add(PartyMaximum *maximum, Str party, double value) {
    if (value > maximum->best)
        *maximum = (PartyMaximum){party, value, maximum_without(maximum, party)};
    else if (!str_equal(maximum->party, party))
        maximum->best_of_others = fmax(maximum->best_of_others, value);
}

/* Of missing ends, only that of the last turn by another party leaves doubt. */
static void find_interruptions(const FlagJudge *judge, Truth *found) {
    PartyMaximum ends = {STR(""), -INFINITY, -INFINITY};
    PartyMaximum places = {STR(""), NONE, NONE};
    for (int t = 0; t < judge->count; t++) {
        const FlagTurn *turn = &judge->turns[t];
        found[t] = TRUTH_NO;
        if (turn->party.size == 0)
            continue;
        const int other = (int)maximum_without(&places, turn->party);
        if (other != NONE)
            found[t] = truth_not(at_most(maximum_without(&ends, turn->party) - turn->start, 0));
        if (other != NONE && found[t] == TRUTH_NO && isnan(judge->turns[other].end))
            found[t] = TRUTH_MAYBE;
        maximum_add(&ends, turn->party, turn->end);
        maximum_add(&places, turn->party, t);
    }
}

static void find_event(const FlagJudge *judge, const TurnEvent *event, Truth *found) {
    if (event->kind == EVENT_SILENCE)
        find_silences(judge, event->seconds, found);
    else if (event->kind == EVENT_INTERRUPTION)
        find_interruptions(judge, found);
    else
        for (int t = 0; t < judge->count; t++)
            found[t] = truth_of(has_named_event(judge->rules, &judge->turns[t], event));
}

/* near[t] = whether turn t is among the call's first or last. */
static void find_near_edge(const FlagJudge *judge, TurnDistance distance, bool first) {
    for (int t = 0; t < judge->count; t++) {
        const double start = judge->turns[t].start;
        const double seconds = first ? start - judge->earliest : judge->latest - start;
        const int rank = first ? t + 1 : judge->count - t;
        judge->near[t] = at_most(distance.in_seconds ? seconds : rank, distance.most);
    }
}

/* near[t] = whether a turn that comes before t, going in `direction`, has the event within the distance. Only
 * the furthest place that the event has reached matters, so times need not ascend. */
static void find_near_event(const FlagJudge *judge, const Truth *event, TurnDistance distance,
                            int direction) {
    double surely = NAN;
    double perhaps = NAN; /* infinite after an event without a time */
    for (int t = direction == FORWARD ? 0 : judge->count - 1; t >= 0 && t < judge->count; t += direction) {
        const double place = direction * (distance.in_seconds ? judge->turns[t].start : t);
        judge->near[t] = at_most(place - surely, distance.most) == TRUTH_YES ? TRUTH_YES
                         : !isnan(perhaps) && at_most(place - perhaps, distance.most) != TRUTH_NO
                             ? TRUTH_MAYBE
                             : TRUTH_NO;
        if (event[t] == TRUTH_YES)
            surely = fmax(surely, place);
        if (event[t] != TRUTH_NO)
            perhaps = isnan(place) ? INFINITY : fmax(perhaps, place);
    }
}

/* Whether enough turns have the event and are near, or for a `without` are not. Those that do are evidence.
 */
static Truth count_turns(const FlagJudge *judge, const Condition *condition, const Truth *event) {
    const bool without =
        condition->kind == CONDITION_WITHOUT_EARLIER || condition->kind == CONDITION_WITHOUT_LATER;
    int surely = 0;
    int perhaps = 0;
    for (int t = 0; t < judge->count; t++) {
        const Truth placed = condition->kind == CONDITION_TIMES ? TRUTH_YES
                             : without                          ? truth_not(judge->near[t])
                                                                : judge->near[t];
        const Truth truth = MIN(event[t], placed);
        surely += truth == TRUTH_YES;
        perhaps += truth != TRUTH_NO;
        judge->line_evidence[t] |= truth == TRUTH_YES && !condition->negated;
    }
    return surely >= condition->times ? TRUTH_YES : perhaps >= condition->times ? TRUTH_MAYBE : TRUTH_NO;
}

static Truth judge_condition(const FlagJudge *judge, const Condition *condition) {
    for (int e = 0; e < condition->event_count; e++)
        find_event(judge, &condition->events[e], judge->events[e]);
    switch (condition->kind) {
    case CONDITION_TIMES:
        break;
    case CONDITION_FIRST:
    case CONDITION_LAST:
        find_near_edge(judge, condition->distance, condition->kind == CONDITION_FIRST);
        break;
    case CONDITION_THEN: /* the second turn of a pair is evidence too */
        find_near_event(judge, judge->events[0], condition->distance, FORWARD);
        count_turns(judge, condition, judge->events[1]);
        find_near_event(judge, judge->events[1], condition->distance, BACKWARD);
        break;
    case CONDITION_WITHOUT_EARLIER:
        find_near_event(judge, judge->events[1], condition->distance, FORWARD);
        break;
    case CONDITION_WITHOUT_LATER:
        find_near_event(judge, judge->events[1], condition->distance, BACKWARD);
        break;
    }
    const Truth truth = count_turns(judge, condition, judge->events[0]);
    return condition->negated ? truth_not(truth) : truth;
}

/* Whether the condition reads a kind of time that no turn has. */
static bool lacks_times(const FlagJudge *judge, const Condition *condition) {
    bool needs_ends = false;
    for (int e = 0; e < condition->event_count; e++)
        needs_ends |=
            condition->events[e].kind == EVENT_SILENCE || condition->events[e].kind == EVENT_INTERRUPTION;
    return (needs_ends && !judge->has_ends) ||
           ((needs_ends || condition->distance.in_seconds) && isnan(judge->earliest));
}

static Truth judge_line(const FlagJudge *judge, const FlagLine *line) {
    for (int c = 0; c < line->condition_count; c++)
        if (lacks_times(judge, &line->conditions[c]))
            return TRUTH_MAYBE;
    memset(judge->line_evidence, false, (size_t)judge->count);
    Truth all = TRUTH_YES;
    for (int c = 0; all != TRUTH_NO && c < line->condition_count; c++) {
        const Truth truth = judge_condition(judge, &line->conditions[c]);
        all = MIN(all, truth);
    }
    for (int t = 0; all == TRUTH_YES && t < judge->count; t++)
        judge->flag_evidence[t] |= judge->line_evidence[t];
    return all;
}

/* Moves the evidence out of the judge. */
static RaisedFlag raise_flag(const FlagJudge *judge, int flag, Arena *arena) {
    int count = 0;
    for (int t = 0; t < judge->count; t++)
        count += judge->flag_evidence[t];
    int *turns = ARENA_ARRAY(arena, int, count);
    for (int t = 0, kept = 0; kept < count; t++)
        if (judge->flag_evidence[t])
            turns[kept++] = t;
    memset(judge->flag_evidence, false, (size_t)judge->count);
    return (RaisedFlag){flag, turns, count};
}

static FlagJudge make_judge(const RuleSet *rules, const FlagTurn *turns, int count, Arena *arena) {
    FlagJudge judge = {.rules = rules,
                       .turns = turns,
                       .count = count,
                       .earliest = NAN,
                       .latest = NAN,
                       .events = {ARENA_ARRAY(arena, Truth, count), ARENA_ARRAY(arena, Truth, count)},
                       .near = ARENA_ARRAY(arena, Truth, count),
                       .line_evidence = ARENA_ARRAY(arena, bool, count),
                       .flag_evidence = ARENA_ZEROED(arena, bool, count)};
    for (int t = 0; t < count; t++) {
        judge.earliest = fmin(judge.earliest, turns[t].start);
        judge.latest = fmax(judge.latest, turns[t].start);
        judge.has_ends |= !isnan(turns[t].end);
    }
    return judge;
}

CallFlags flags_evaluate(const RuleSet *rules, const FlagTurn *turns, int count, Arena *arena) {
    const int flag_count = dict_count(&rules->flags);
    if (flag_count == 0)
        return (CallFlags){0};
    const FlagJudge judge = make_judge(rules, turns, count, arena);
    CallFlags flags = {.raised = ARENA_ARRAY(arena, RaisedFlag, flag_count),
                       .undecided = ARENA_ARRAY(arena, int, flag_count)};
    size_t line = 0;
    for (int flag = 0; flag < flag_count; flag++) {
        Truth any = TRUTH_NO;
        for (; line < rules->flag_lines.count && rules->flag_lines.items[line].flag == flag; line++) {
            const Truth truth = judge_line(&judge, &rules->flag_lines.items[line]);
            any = MAX(any, truth);
        }
        if (any == TRUTH_YES)
            flags.raised[flags.raised_count++] = raise_flag(&judge, flag, arena);
        else if (any == TRUTH_MAYBE)
            flags.undecided[flags.undecided_count++] = flag;
    }
    return flags;
}
