/* Random flags are written out as text, and judged both by retag and by trying every pair of turns. */
#include <math.h>

#include "base/random.h"
#include "rules/flags.h"
#include "test.h"

enum { MOST_TURNS = 9, FLAGS = 6, LINES = 9, MOST_CLAUSES = 3 };
enum { CUE_A, CUE_B, INTENT_X, SLOT_CITY, INTERRUPTION, SILENCE, EVENTS };
enum { SOME, TIMES, FIRST, LAST, THEN, WITHOUT_EARLIER, WITHOUT_LATER, FORMS };
enum { UNLIMITED, TURNS, SECONDS, UNITS };

typedef struct {
    int form, a, b, unit, number;
    bool negated;
} DrawnClause;

typedef struct {
    int flag, count;
    DrawnClause clauses[MOST_CLAUSES];
} DrawnLine;

typedef struct {
    int count;
    FlagTurn turns[MOST_TURNS];
} DrawnCall;

static void write_clause(Buffer *out, const DrawnClause *clause) {
    static const char *const NAMES[] = {
        "a", "b", "intent.x", "slot.city", "interruption", "silence over 2 seconds"};
    static const char *const WORDS[] = {
        "", "", " in first", " in last", " then", " without earlier", " without later"};
    buffer_printf(out, " %s%s%s", clause->negated ? "no " : "", NAMES[clause->a], WORDS[clause->form]);
    if (clause->form == TIMES)
        buffer_printf(out, " %d times", clause->number);
    if (clause->form >= THEN)
        buffer_printf(out, " %s%s", NAMES[clause->b], clause->unit != UNLIMITED ? " within" : "");
    if (clause->unit != UNLIMITED)
        buffer_printf(out, " %d %s", clause->number, clause->unit == TURNS ? "turns" : "seconds");
}

static DrawnClause draw_clause(Random *random) {
    DrawnClause clause = {.form = random_below(random, FORMS)};
    clause.a = random_below(random, EVENTS);
    clause.b = clause.form >= THEN ? random_below(random, EVENTS) : clause.a;
    clause.unit = clause.form >= THEN    ? random_below(random, UNITS)
                  : clause.form >= FIRST ? TURNS + random_below(random, 2)
                                         : UNLIMITED;
    clause.number = clause.unit == SECONDS ? random_below(random, 12) : 1 + random_below(random, 3);
    clause.negated = random_below(random, 3) == 0;
    return clause;
}

static RuleSet *draw_flags(Random *random, DrawnLine *lines) {
    Buffer source = {0};
    for (int i = 0; i < LINES; i++) {
        lines[i].flag = i < FLAGS ? i : random_below(random, FLAGS);
        lines[i].count = 1 + random_below(random, MOST_CLAUSES);
        buffer_printf(&source, "flag f%d:", lines[i].flag);
        for (int c = 0; c < lines[i].count; c++) {
            lines[i].clauses[c] = draw_clause(random);
            write_clause(&source, &lines[i].clauses[c]);
            buffer_printf(&source, c + 1 < lines[i].count ? " and" : "\n");
        }
    }
    buffer_printf(&source, "cue a: a\ncue b: b\ncue a: another\n");
    Error error = {0};
    RuleSet *rules = ruleset_load(test_file("drawn.rules", buffer_str(&source)), &error);
    CHECK_THAT(rules != NULL, "%s", error.message);
    VECTOR_FREE(source);
    return rules;
}

static const int FIRED[] = {0, 1, 2}; /* the rules of a, b and a */

/* Turns overlap, tie and sometimes go back in time. */
static DrawnCall draw_call(Random *random) {
    static const char *const PARTIES[] = {"p", "q", "p", "q", "r", ""};
    static const char *const INTENTS[] = {"", "x", "y", "y#x", "xx"};
    static const Span SPANS[] = {
        {.label = {"city", 4}}, {.label = {"velocity", 8}}, {.label = {"to.city", 7}}};
    DrawnCall call = {.count = random_below(random, MOST_TURNS + 1)};
    double clock = 1.9e9;
    for (FlagTurn *turn = call.turns; turn < call.turns + call.count; turn++) {
        turn->party = str_from(PARTIES[random_below(random, COUNT_OF(PARTIES))]);
        turn->start = clock += random_below(random, 8) - 1;
        turn->end = clock + random_below(random, 5);
        turn->fired = FIRED + random_below(random, 2);
        turn->fired_count = random_below(random, 3);
        turn->labels.intent = str_from(INTENTS[random_below(random, COUNT_OF(INTENTS))]);
        turn->labels.spans = SPANS + random_below(random, 2);
        turn->labels.span_count = random_below(random, 3);
    }
    return call;
}

static bool has_event(const DrawnCall *call, int t, int event) {
    const FlagTurn *turn = &call->turns[t];
    bool found =
        event == INTENT_X && (str_is(turn->labels.intent, "x") || str_is(turn->labels.intent, "y#x"));
    for (int i = 0; i < turn->fired_count; i++)
        found |= event == (turn->fired[i] == 1 ? CUE_B : CUE_A);
    for (int i = 0; i < turn->labels.span_count; i++)
        found |= event == SLOT_CITY && !str_is(turn->labels.spans[i].label, "velocity");
    bool silent = t > 0;
    for (const FlagTurn *earlier = call->turns; earlier < turn; earlier++) {
        silent &= turn->start - earlier->end > 2;
        found |= event == INTERRUPTION && turn->party.size > 0 && earlier->party.size > 0 &&
                 !str_equal(turn->party, earlier->party) && turn->start < earlier->end;
    }
    return found || (event == SILENCE && silent);
}

static bool is_near(const DrawnCall *call, const DrawnClause *clause, int from, int to) {
    return clause->unit == UNLIMITED ||
           (clause->unit == TURNS ? to - from : call->turns[to].start - call->turns[from].start) <=
               clause->number;
}

static bool is_at_edge(const DrawnCall *call, const DrawnClause *clause, int t) {
    if (clause->unit == TURNS)
        return clause->form == FIRST ? t < clause->number : t >= call->count - clause->number;
    bool near = true;
    for (int other = 0; other < call->count; other++)
        near &= clause->form == FIRST ? is_near(call, clause, other, t) : is_near(call, clause, t, other);
    return near;
}

/* A bit for each turn that has B, and is near t on the clause's side of it. */
static unsigned partners_of(const DrawnCall *call, const DrawnClause *clause, int t) {
    unsigned partners = 0;
    for (int u = 0; u < call->count; u++)
        if ((clause->form == WITHOUT_EARLIER ? u < t : u > t) && has_event(call, u, clause->b) &&
            is_near(call, clause, MIN(t, u), MAX(t, u)))
            partners |= 1U << u;
    return partners;
}

static bool clause_holds(const DrawnCall *call, const DrawnClause *clause, unsigned *evidence) {
    unsigned turns = 0;
    for (int t = 0; t < call->count; t++) {
        if (!has_event(call, t, clause->a))
            continue;
        const unsigned partners = clause->form >= THEN ? partners_of(call, clause, t) : 0;
        if (clause->form <= TIMES ||
            (clause->form <= LAST ? is_at_edge(call, clause, t) : (partners != 0) == (clause->form == THEN)))
            turns |= 1U << t | partners;
    }
    *evidence |= clause->negated ? 0 : turns;
    return (__builtin_popcount(turns) >= (clause->form == TIMES ? clause->number : 1)) != clause->negated;
}

static bool is_timed(const DrawnLine *line) {
    bool timed = false;
    for (const DrawnClause *clause = line->clauses; clause < line->clauses + line->count; clause++)
        timed |= clause->unit == SECONDS || clause->a >= INTERRUPTION || clause->b >= INTERRUPTION;
    return timed;
}

enum { LOWERED = -1, UNDECIDED = -2 }; /* otherwise an answer is the evidence, a bit for each turn */

static int oracle(const DrawnCall *call, const DrawnLine *lines, int flag, bool has_times) {
    int answer = LOWERED;
    for (const DrawnLine *line = lines; line < lines + LINES; line++) {
        unsigned evidence = 0;
        bool holds = line->flag == flag;
        if (holds && is_timed(line) && !has_times) {
            answer = answer == LOWERED ? UNDECIDED : answer;
            continue;
        }
        for (int c = 0; holds && c < line->count; c++)
            holds = clause_holds(call, &line->clauses[c], &evidence);
        if (holds)
            answer = MAX(answer, 0) | (int)evidence;
    }
    return answer;
}

static void evaluate(const RuleSet *rules, const DrawnCall *call, int *answers) {
    Arena arena = {0};
    const CallFlags flags = flags_evaluate(rules, call->turns, call->count, &arena);
    for (int flag = 0; flag < FLAGS; flag++)
        answers[flag] = LOWERED;
    for (int i = 0; i < flags.undecided_count; i++)
        answers[flags.undecided[i]] = UNDECIDED;
    for (const RaisedFlag *raised = flags.raised; raised < flags.raised + flags.raised_count; raised++) {
        answers[raised->flag] = 0;
        for (int i = 0; i < raised->turn_count; i++) {
            CHECK(i == 0 || raised->turns[i - 1] < raised->turns[i]);
            answers[raised->flag] |= 1 << raised->turns[i];
        }
    }
    arena_free(&arena);
}

TEST(flags, agree_with_trying_every_pair_of_turns) {
    int kinds[3] = {0}; /* of answer: undecided, lowered, raised */
    for (uint64_t seed = 0; seed < 300; seed++) {
        Random random = {seed};
        DrawnLine lines[LINES];
        RuleSet *rules = draw_flags(&random, lines);
        REQUIRE(rules != NULL);
        for (int round = 0; round < 40; round++) {
            DrawnCall call = draw_call(&random);
            const bool has_times = round % 8 > 0 && call.count > 0;
            for (int t = 0; !has_times && t < call.count; t++)
                call.turns[t].start = call.turns[t].end = NAN;
            int answers[FLAGS];
            evaluate(rules, &call, answers);
            for (int flag = 0; flag < FLAGS; flag++) {
                const int expected = oracle(&call, lines, flag, has_times);
                CHECK_THAT(answers[flag] == expected, "seed %d, call %d, f%d: %d, not %d", (int)seed, round,
                           flag, answers[flag], expected);
                kinds[MIN(expected, 0) - UNDECIDED]++;
            }
        }
        ruleset_destroy(rules);
    }
    CHECK(kinds[0] > 5000 && kinds[1] > 5000 && kinds[2] > 5000);
}

/* Hides the times of one inner turn. It neither outlasts the next, nor bounds the call, as the manual
 * assumes. */
TEST(flags, a_missing_time_may_leave_a_flag_undecided_but_never_wrong) {
    int decided = 0;
    int undecided = 0;
    for (uint64_t seed = 0; seed < 300; seed++) {
        Random random = {seed};
        DrawnLine lines[LINES];
        RuleSet *rules = draw_flags(&random, lines);
        REQUIRE(rules != NULL);
        for (int round = 0; round < 20; round++) {
            DrawnCall call = draw_call(&random);
            if (call.count < 3)
                continue;
            for (int t = 0; t < call.count; t++) {
                call.turns[t].start = 4 * t + random_below(&random, 4);
                call.turns[t].end = 4 * t + 3 + random_below(&random, 3);
            }
            DrawnCall holed = call;
            FlagTurn *hole = &holed.turns[1 + random_below(&random, call.count - 2)];
            hole->start = hole->end = NAN;
            int answers[FLAGS];
            evaluate(rules, &holed, answers);
            for (int flag = 0; flag < FLAGS; flag++) {
                const int whole = oracle(&call, lines, flag, true);
                const int answer = answers[flag];
                CHECK_THAT(answer == UNDECIDED ||
                               (answer == LOWERED ? whole == LOWERED : whole >= 0 && (answer & ~whole) == 0),
                           "seed %d, call %d, f%d: %d, against %d", (int)seed, round, flag, answer, whole);
                decided += answer != UNDECIDED;
                undecided += answer == UNDECIDED;
            }
        }
        ruleset_destroy(rules);
    }
    CHECK(undecided > 100 && decided > undecided);
}

/* Trying every pair would take many minutes. */
TEST(flags, a_call_of_half_a_million_turns) {
    enum { COUNT = 500000 };
    Error error = {0};
    RuleSet *rules =
        ruleset_load(test_file("long.rules", STR("cue a: a\ncue b: b\n"
                                                 "flag f: a without later b and no interruption\n"
                                                 "flag g: a then b within 1000000 seconds")),
                     &error);
    REQUIRE(rules != NULL);
    Arena arena = {0};
    FlagTurn *turns = ARENA_ARRAY(&arena, FlagTurn, COUNT);
    for (int t = 0; t < COUNT; t++)
        turns[t] = (FlagTurn){.party = STR("p"), .start = t, .end = t + 2, .fired = FIRED, .fired_count = 1};
    const CallFlags flags = flags_evaluate(rules, turns, COUNT, &arena);
    CHECK(flags.raised_count == 1 && flags.raised[0].turn_count == COUNT && flags.undecided_count == 0);
    arena_free(&arena);
    ruleset_destroy(rules);
}
