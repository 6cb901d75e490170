#include "workbench/suggest.h"

#include <inttypes.h>

#include "base/log.h"
#include "batch/copy.h"
#include "metrics/metrics.h"
#include "workbench/claims.h"

enum { EXAMPLE_LIMIT = 50000, ROW_BYTES = 2048 };

/* What a proposal does when it runs as a rule. */
typedef struct {
    IntVector found; /* targets */
    int64_t judged, right;
    int example; /* the shortest in which it finds an open target, if it finds any */
} ProposalRecord;

typedef struct {
    Batch examples;
    IntVector sources; /* by example: its row in the data */
    Str party;         /* the only one with labels, where others speak too; or empty */
    Targets targets;
    Standards standards;
    Proposals proposals;
    ProposalRecord *records; /* by proposal */
    Arena arena;
} Suggester;

static void choose_examples(Suggester *suggester, const Batch *all) {
    IntVector labelled = {0};
    for (int row = 0; row < all->rows; row++)
        if (batch_has_gold(all, row))
            VECTOR_PUSH(labelled, row);
    const size_t count = MIN(labelled.count, EXAMPLE_LIMIT);
    for (size_t i = 0; i < count; i++) {
        const int row = labelled.items[i * labelled.count / count];
        if (batch_text(all, COLUMN_TEXT, row).size <= ROW_BYTES)
            VECTOR_PUSH(suggester->sources, row);
    }
    batch_append_listed(&suggester->examples, all, &suggester->sources);
    if (suggester->sources.count < labelled.count)
        log_info("using %d of %zu rows: at most %d, of at most %d bytes", suggester->examples.rows,
                 labelled.count, EXAMPLE_LIMIT, ROW_BYTES);
    VECTOR_FREE(labelled);
}

/* What is learnt from one party's turns says nothing of the others', so the rules then name it. */
static Str find_labelled_party(const Batch *all, const RuleSet *rules, Arena *arena) {
    Dict parties = {0};
    Text scratch = {0};
    int labelled = NONE;
    bool alone = true;
    for (int row = 0; alone && row < all->rows; row++) {
        const int party =
            dict_add(&parties, ruleset_party(rules, batch_text(all, COLUMN_SPEAKER, row), &scratch));
        if (batch_has_gold(all, row)) {
            alone = labelled == NONE || labelled == party;
            labelled = party;
        }
    }
    const Str name = alone && labelled != NONE && dict_count(&parties) > 1
                         ? arena_str(arena, dict_key(&parties, labelled))
                         : STR("");
    dict_free(&parties);
    text_free(&scratch);
    return strpbrk(name.data, "\"[],:@/\\") == NULL && str_equal(name, display_str(arena, name)) ? name
                                                                                                 : STR("");
}

static size_t target_of(const Targets *targets, int row, const Claim *claim) {
    return targets->starts[row] + (size_t)(claim->gold_span + 1);
}

static void find_targets(Suggester *suggester, const RuleSet *rules, const Batch *all) {
    const Batch *examples = &suggester->examples;
    Targets *targets = &suggester->targets;
    targets->examples = examples;
    targets->starts = ARENA_ZEROED(&suggester->arena, size_t, examples->rows + 1);
    for (int row = 0; row < examples->rows; row++)
        targets->starts[row + 1] =
            targets->starts[row] + 1 + (size_t)batch_span_count(examples, SET_GOLD, row);
    targets->open = ARENA_ARRAY(&suggester->arena, bool, targets->starts[examples->rows]);
    memset(targets->open, true, targets->starts[examples->rows]);
    Judge judge;
    judge_init(&judge, rules);
    for (int row = 0, next = 0; row < examples->rows; row++) {
        const int source = suggester->sources.items[row];
        targets->open[targets->starts[row]] = batch_intent(examples, SET_GOLD, row).size > 0;
        for (next = MAX(next, source - MAX(batch_number(all, COLUMN_TURN, source), 0)); next <= source;
             next++)
            judge_run(&judge, all, next);
        for (size_t i = 0; i < judge.claims.count; i++)
            if (claim_covers(&judge.claims.items[i], rules))
                targets->open[target_of(targets, row, &judge.claims.items[i])] = false;
    }
    judge_free(&judge);
}

static void record_claim(Suggester *suggester, int row, const Claim *claim) {
    const Batch *examples = &suggester->examples;
    const size_t target = target_of(&suggester->targets, row, claim);
    ProposalRecord *record = &suggester->records[claim->rule];
    record->judged += claim->judged;
    record->right += claim->right;
    if (!claim->right || !suggester->targets.open[target])
        return;
    if (record->found.count == 0 ||
        batch_text(examples, COLUMN_TEXT, row).size < batch_text(examples, COLUMN_TEXT, record->example).size)
        record->example = row;
    VECTOR_PUSH(record->found, (int)target);
}

static bool try_proposals(Suggester *suggester, Error *error) {
    Buffer lines = {0};
    for (size_t i = 0; i < suggester->proposals.count; i++)
        buffer_printf(&lines, "%s\n", suggester->proposals.items[i].source.data);
    RuleSet *rules = ruleset_from_text(STR("suggestions"), buffer_str(&lines), error);
    VECTOR_FREE(lines);
    if (rules == NULL)
        return false;
    Judge judge;
    judge_init(&judge, rules);
    for (int row = 0; row < suggester->examples.rows; row++) {
        judge_run(&judge, &suggester->examples, row);
        for (size_t i = 0; i < judge.claims.count; i++)
            record_claim(suggester, row, &judge.claims.items[i]);
    }
    judge_free(&judge);
    ruleset_destroy(rules);
    return true;
}

static int64_t count_open(const Suggester *suggester, const ProposalRecord *record) {
    int64_t count = 0;
    for (size_t i = 0; i < record->found.count; i++)
        count += suggester->targets.open[record->found.items[i]];
    return count;
}

/* The most new targets, discounted for imprecision and cost. There are so many pairs of words
 * that some fit by chance, so a pair needs twice the support. Returns NONE if none is good enough. */
static int choose_best(const Suggester *suggester) {
    int best = NONE;
    double best_merit = 0;
    for (size_t i = 0; i < suggester->proposals.count; i++) {
        const ProposalRecord *record = &suggester->records[i];
        const int cost = suggester->proposals.items[i].cost;
        const int64_t gain = count_open(suggester, record);
        const double precision = percent_of(record->right, record->judged);
        const double merit = (double)gain * precision * precision * precision * (1 - 0.05 * cost);
        if (gain >= suggester->standards.support * (cost == COST_OF_PAIR ? 2 : 1) &&
            precision >= suggester->standards.precision && merit > best_merit) {
            best = (int)i;
            best_merit = merit;
        }
    }
    return best;
}

/* A label that holds a colon is in quotes. */
static Str with_speaker(Str source, Str speaker, Arena *arena) {
    const size_t colon =
        str_starts_with(source, "intent \"") ? str_search(source, "\": ") + 1 : str_find(source, ':');
    return arena_printf(arena, "%.*s [speaker=%s]%.*s", (int)colon, source.data, speaker.data,
                        STR_ARGS(str_after(source, colon)));
}

static void write_rule(Suggester *suggester, Sheet *sheet, int index) {
    const ProposalRecord *record = &suggester->records[index];
    const Str party = suggester->party;
    const Str speaker =
        str_find(party, ' ') < party.size ? arena_printf(&sheet->arena, "\"%s\"", party.data) : party;
    const Str proposed = suggester->proposals.items[index].source;
    const Str source = party.size > 0 ? with_speaker(proposed, speaker, &sheet->arena) : proposed;
    const int64_t gain = count_open(suggester, record);
    Text text = {0};
    text_set(&text, batch_text(&suggester->examples, COLUMN_TEXT, record->example));
    const Str example = buffer_str(&text.normal);
    sheet_say(sheet, "\n# %" PRId64 " newly covered; right in %" PRId64 " of %" PRId64 " matches\n%s\n", gain,
              record->right, record->judged, source.data);
    if (str_is(example, sheet_show(sheet, example)) &&
        (party.size == 0 || str_search(example, "//") == example.size))
        sheet_say(sheet, "    yes: %s%s%.*s\n", speaker.data, party.size > 0 ? ": " : "", STR_ARGS(example));
    table_text(sheet, source);
    table_count(sheet, gain);
    table_count(sheet, record->judged);
    table_count(sheet, record->right);
    table_number(sheet, percent_of(record->right, record->judged), 2);
    table_text(sheet, example);
    for (size_t i = 0; i < record->found.count; i++)
        suggester->targets.open[record->found.items[i]] = false;
    text_free(&text);
}

static void write_uncovered(const Suggester *suggester, Sheet *sheet, const char *key) {
    const Targets *targets = &suggester->targets;
    int64_t open[2] = {0};
    for (int row = 0; row < suggester->examples.rows; row++)
        for (size_t target = targets->starts[row]; target < targets->starts[row + 1]; target++)
            open[target > targets->starts[row]] += targets->open[target];
    sheet_open(sheet, key);
    sheet_put_number(sheet, "rows", (double)open[0]);
    sheet_put_number(sheet, "spans", (double)open[1]);
    sheet_close(sheet);
    sheet_say(sheet, "no rule covers %" PRId64 " of %zu row%s, and %" PRId64 " span%s.\n", open[0],
              (size_t)suggester->examples.rows, plural(suggester->examples.rows), open[1], plural(open[1]));
}

static void write_rules(Suggester *suggester, Sheet *sheet) {
    static const Heading HEADINGS[] = {{"rule", NULL},
                                       {"support", NULL},
                                       {"matches", NULL},
                                       {"correct", NULL},
                                       {"precision", NULL},
                                       {"example", NULL},
                                       {0}};
    sheet_put_number(sheet, "rows", (double)suggester->examples.rows);
    sheet_say(sheet, "\n# Suggested by retag. Before these, ");
    write_uncovered(suggester, sheet, "uncovered_before");
    table_start(sheet, HEADINGS);
    int best = choose_best(suggester);
    for (size_t count = 0; count < sheet->top && best != NONE; count++, best = choose_best(suggester))
        write_rule(suggester, sheet, best);
    table_end(sheet, "suggestions", "", 0);
    sheet_say(sheet, "\n# With these, ");
    write_uncovered(suggester, sheet, "uncovered_after");
    sheet_say(sheet, best != NONE ? "# --top shows more.\n"
                                  : "# A lower --min-support or --min-precision may find more.\n");
}

bool suggest_write(Sheet *sheet, const RuleSet *rules, const Batch *examples, Standards standards,
                   Error *error) {
    Suggester suggester = {.standards = standards};
    choose_examples(&suggester, examples);
    if (suggester.examples.rows == 0 && batch_number(examples, COLUMN_GOLD_REASON, 0) != NONE)
        log_warning("the calls have only reasons, and rules are suggested from intents and slots");
    suggester.party = find_labelled_party(examples, rules, &suggester.arena);
    find_targets(&suggester, rules, examples);
    proposals_find(&suggester.proposals, &suggester.targets, standards, &suggester.arena);
    suggester.records = ARENA_ZEROED(&suggester.arena, ProposalRecord, suggester.proposals.count);
    const bool ok = try_proposals(&suggester, error);
    if (ok)
        write_rules(&suggester, sheet);
    for (size_t i = 0; i < suggester.proposals.count; i++)
        VECTOR_FREE(suggester.records[i].found);
    VECTOR_FREE(suggester.proposals);
    VECTOR_FREE(suggester.sources);
    batch_free(&suggester.examples);
    arena_free(&suggester.arena);
    return ok;
}
