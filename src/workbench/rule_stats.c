#include "workbench/rule_stats.h"

#include <inttypes.h>
#include <math.h>

#include "batch/copy.h"
#include "inspect/ranking.h"
#include "metrics/metrics.h"
#include "workbench/claims.h"

enum { IMPRECISE_PERCENT = 50 };

/* A count of rows, which takes each only once. */
typedef struct {
    int64_t count;
    int last_plus_one;
} RowCount;

typedef struct {
    IntVector rows;     /* on which it makes a claim */
    IntVector relevant; /* whose labels may depend on it */
    int64_t claims, judged, right, gave_up;
    RowCount overlaps, conflicts;
    int first_wrong;       /* a row, if judged > right */
    bool fires_in_context; /* it names a speaker, and matches turns of theirs that have no label */
    double worth[HEADLINE_TURN_COUNT];
} RuleTally;

typedef struct {
    RuleSet *rules;
    const Batch *examples;
    int64_t rows;       /* those with gold labels */
    RuleTally *tallies; /* by rule */
    double *seconds;    /* likewise */
    Counter rivals;     /* pairs of rules' names, by the rows on which they conflict */
    VECTOR(RowCount) rival_rows;
    Counter gold[2], uncovered[2]; /* by label: intents, then slots */
    RowScore *scores;              /* by example, with every rule */
    Metrics scratch;
} Stats;

static bool count_row(RowCount *rows, int row) {
    const bool fresh = rows->last_plus_one != row + 1;
    *rows = (RowCount){rows->count + fresh, row + 1};
    return fresh;
}

static void add_row(IntVector *rows, int row) {
    if (rows->count == 0 || VECTOR_LAST(*rows) != row)
        VECTOR_PUSH(*rows, row);
}

static void note_rivals(Stats *stats, int first, int second, int row) {
    const Rule *rules = stats->rules->rules.items;
    const size_t id = (size_t)counter_add_pair(&stats->rivals, rules[MIN(first, second)].name,
                                               rules[MAX(first, second)].name, 0);
    if (id >= stats->rival_rows.count)
        VECTOR_PUSH(stats->rival_rows, (RowCount){0});
    stats->rivals.counts.items[id] += count_row(&stats->rival_rows.items[id], row);
}

/* For two claims about the same tokens, or some of them. A denial says nothing of other labels. */
static void relate(Stats *stats, const Claim *a, const Claim *b, int row) {
    const Rule *rules = stats->rules->rules.items;
    const RuleKind kind = rules[a->rule].kind;
    if (a->rule == b->rule || kind == RULE_SHAPE || rules[b->rule].kind != kind)
        return;
    const bool alike = kind == RULE_INTENT
                           ? str_equal(a->label, b->label)
                           : label_stands_for(a->label, b->label) || label_stands_for(b->label, a->label);
    if (!alike && (a->denies || b->denies))
        return;
    const bool same_place = a->tokens.start == b->tokens.start && a->tokens.end == b->tokens.end;
    const bool agree = alike && a->denies == b->denies && (a->denies || same_place);
    RuleTally *both[] = {&stats->tallies[a->rule], &stats->tallies[b->rule]};
    for (size_t i = 0; i < COUNT_OF(both); i++)
        count_row(agree ? &both[i]->overlaps : &both[i]->conflicts, row);
    if (!agree)
        note_rivals(stats, a->rule, b->rule, row);
}

static void tally_claims(Stats *stats, const Judge *judge, int row) {
    const Claim *claims = judge->claims.items;
    for (size_t i = 0; i < judge->claims.count; i++) {
        RuleTally *tally = &stats->tallies[claims[i].rule];
        add_row(&tally->rows, row);
        if (claims[i].judged && !claims[i].right && tally->judged == tally->right)
            tally->first_wrong = row;
        tally->claims++;
        tally->judged += claims[i].judged;
        tally->right += claims[i].right;
        for (size_t j = i + 1; j < judge->claims.count && claims[j].tokens.start < claims[i].tokens.end; j++)
            relate(stats, &claims[i], &claims[j], row);
    }
    for (size_t i = 0; i < judge->matches->gave_up.count; i++)
        stats->tallies[judge->matches->gave_up.items[i]].gave_up++;
}

static void tally_coverage(Stats *stats, const Judge *judge, const Labels *gold) {
    bool *covered = NEW_ARRAY(bool, gold->span_count + 1); /* the intent, then each span */
    for (size_t i = 0; i < judge->claims.count; i++)
        if (claim_covers(&judge->claims.items[i], stats->rules))
            covered[judge->claims.items[i].gold_span + 1] = true;
    for (int i = gold->intent.size > 0 ? 0 : 1; i <= gold->span_count; i++) {
        const Str label = i > 0 ? gold->spans[i - 1].label : gold->intent;
        counter_add(&stats->gold[i > 0], label, 1);
        counter_add(&stats->uncovered[i > 0], label, !covered[i]);
    }
    free(covered);
}

static void match_examples(Stats *stats) {
    Judge judge;
    judge_init(&judge, stats->rules);
    matcher_time_rules(judge.matcher, stats->seconds);
    for (int row = 0; row < stats->examples->rows; row++) {
        judge_run(&judge, stats->examples, row);
        if (batch_has_gold(stats->examples, row)) {
            stats->rows++;
            tally_claims(stats, &judge, row);
            tally_coverage(stats, &judge, &judge.gold);
            continue;
        }
        for (size_t i = 0; i < judge.claims.count; i++) {
            const int rule = judge.claims.items[i].rule;
            stats->tallies[rule].fires_in_context |= stats->rules->rules.items[rule].party != NONE;
        }
    }
    judge_free(&judge);
}

/* Two shapes may forbid the same span, and only one is named for it, so any constraint implicates them all.
 */
static void keep_score(Stats *stats, const Batch *batch, int row) {
    const NumberList fired = batch_list(batch, COLUMN_FIRED, row);
    stats->scores[row] = metrics_add_row(&stats->scratch, batch, row);
    for (int i = 0; i < fired.count; i++)
        if (stats->rules->rules.items[fired.items[i]].kind != RULE_CUE)
            add_row(&stats->tallies[fired.items[i]].relevant, row);
    for (size_t i = 0; batch_list(batch, COLUMN_CONSTRAINTS, row).count > 0 && i < stats->rules->shapes.count;
         i++)
        add_row(&stats->tallies[stats->rules->shapes.items[i]].relevant, row);
}

/* Appends the calls of those rows, with their other turns as context. */
static void append_in_context(Batch *batch, const Batch *examples, const IntVector *rows) {
    for (size_t next = 0; next < rows->count;) {
        const Range call = batch_call(examples, rows->items[next]);
        const int shift = batch->rows - call.start;
        batch_append(batch, examples, call);
        for (int row = call.start; row < call.end; row++) {
            const bool listed = next < rows->count && rows->items[next] == row;
            batch_set_integer(batch, COLUMN_CONTEXT, row + shift, !listed);
            next += listed;
        }
    }
}

/* What `total` becomes without the rule. */
static RowScore score_without(Stats *stats, Labeller *labeller, size_t rule, RowScore total) {
    const IntVector *rows = &stats->tallies[rule].relevant;
    Batch batch = {0};
    append_in_context(&batch, stats->examples, rows);
    stats->rules->rules.items[rule].muted = true;
    labeller_run(labeller, &batch);
    stats->rules->rules.items[rule].muted = false;
    for (int row = 0, next = 0; row < batch.rows; row++) {
        if (batch_is_context(&batch, row))
            continue;
        const RowScore score = metrics_add_row(&stats->scratch, &batch, row);
        row_score_add(&total, &score, 1);
        row_score_add(&total, &stats->scores[rows->items[next++]], -1);
    }
    batch_free(&batch);
    return total;
}

/* Returns the scores with every rule. */
static RowScore weigh_rules(Stats *stats, LabelOptions options) {
    options.afresh = true;
    Labeller *labeller = labeller_create(&options);
    Batch batch = {0};
    batch_append_all(&batch, stats->examples);
    labeller_run(labeller, &batch);
    for (int row = 0; row < batch.rows; row++)
        if (batch_has_gold(&batch, row))
            keep_score(stats, &batch, row);
    const RowScore total = row_score_sum(stats->scores, (size_t)batch.rows);
    batch_free(&batch);
    for (size_t r = 0; r < stats->rules->rules.count; r++) {
        RuleTally *tally = &stats->tallies[r];
        const RowScore changed = score_without(stats, labeller, r, total);
        for (Headline h = 0; h < HEADLINE_TURN_COUNT; h++)
            tally->worth[h] = total.whole[h] + changed.whole[h] > 0
                                  ? row_score_percent(&total, h) - row_score_percent(&changed, h)
                                  : NAN;
    }
    labeller_destroy(labeller);
    return total;
}

/* A rule that is never wrong is not called harmful: the fault is the model's, or a short label's. */
static void add_flags(Sheet *sheet, const Rule *rule, const RuleTally *tally) {
    Str flags[4];
    size_t count = 0;
    if (tally->claims == 0 && tally->relevant.count == 0 && !tally->fires_in_context)
        flags[count++] = STR("dead");
    if (tally->judged > tally->right &&
        tally->worth[rule->kind == RULE_INTENT ? HEADLINE_ACCURACY : HEADLINE_F1] < 0)
        flags[count++] = STR("harmful");
    if (percent_of(tally->right, tally->judged) < IMPRECISE_PERCENT)
        flags[count++] = STR("imprecise");
    if (tally->gave_up > 0)
        flags[count++] = STR("gives up");
    table_names(sheet, flags, count);
    table_style(sheet, STYLE_ALERT);
}

static void write_rules(Sheet *sheet, const Stats *stats) {
    static const Heading HEADINGS[] = {{"rule", "rule"},
                                       {"says", "says"},
                                       {"line", NULL},
                                       {"rows", "rows"},
                                       {"coverage", "%"},
                                       {"matches", NULL},
                                       {"correct", NULL},
                                       {"precision", "precision"},
                                       {"overlaps", "overlaps"},
                                       {"conflicts", "conflicts"},
                                       {"gave_up", NULL},
                                       {"microseconds", "us/row"},
                                       {"worth_accuracy", "worth: acc"},
                                       {"worth_f1", "F1"},
                                       {"flags", "flags"},
                                       {0}};
    const int64_t rows = stats->rows;
    table_start(sheet, HEADINGS);
    for (size_t r = 0; r < stats->rules->rules.count; r++) {
        const Rule *rule = &stats->rules->rules.items[r];
        const RuleTally *tally = &stats->tallies[r];
        if (rule->kind == RULE_CUE)
            continue;
        table_text(sheet, rule->name);
        table_text(sheet, rule_describe(rule, stats->rules, &sheet->arena));
        table_count(sheet, rule->line);
        table_count(sheet, (int64_t)tally->rows.count);
        table_number(sheet, percent_of((int64_t)tally->rows.count, rows), 1);
        table_count(sheet, tally->claims);
        table_count(sheet, tally->right);
        table_number(sheet, percent_of(tally->right, tally->judged), 1);
        table_count(sheet, tally->overlaps.count);
        table_count(sheet, tally->conflicts.count);
        table_count(sheet, tally->gave_up);
        table_number(sheet, rule->kind != RULE_SHAPE ? 1e6 * stats->seconds[r] / (double)rows : NAN, 2);
        table_number(sheet, tally->worth[HEADLINE_ACCURACY], 2);
        table_number(sheet, tally->worth[HEADLINE_F1], 2);
        add_flags(sheet, rule, tally);
    }
    table_end(sheet, "rules", "Rules; worth is the points that the scores lose without one", SIZE_MAX);
}

static void write_mistakes(Sheet *sheet, const Stats *stats) {
    static const Heading HEADINGS[] = {{"rule", "rule"},   {"wrong", "wrong"}, {"row", "first at"},
                                       {"intent", "gold"}, {"text", "text"},   {0}};
    Ranking ranking = {0};
    for (size_t r = 0; r < stats->rules->rules.count; r++)
        if (stats->tallies[r].judged > stats->tallies[r].right)
            VECTOR_PUSH(ranking,
                        (Ranked){(int)r, (double)(stats->tallies[r].judged - stats->tallies[r].right)});
    ranking_sort(&ranking, SIZE_MAX);
    table_start(sheet, HEADINGS);
    for (size_t i = 0; i < ranking.count; i++) {
        const int row = stats->tallies[ranking.items[i].id].first_wrong;
        table_text(sheet, stats->rules->rules.items[ranking.items[i].id].name);
        table_number(sheet, ranking.items[i].score, 0);
        table_place(sheet, stats->examples, row);
        table_text(sheet, batch_intent(stats->examples, SET_GOLD, row));
        table_text(sheet, batch_text(stats->examples, COLUMN_TEXT, row));
    }
    table_end(sheet, "mistakes", "Rules that are wrong most often", sheet->top);
    VECTOR_FREE(ranking);
}

static void write_gaps(Sheet *sheet, const Stats *stats, bool of_slots) {
    static const Heading HEADINGS[] = {{"label", "label"}, {"uncovered", "uncovered"}, {"gold", "of"}, {0}};
    const Counter *uncovered = &stats->uncovered[of_slots];
    Ranking ranking = counter_ranking(uncovered, SIZE_MAX);
    table_start(sheet, HEADINGS);
    for (int i = 0; i < dict_count(&uncovered->keys) && ranking.items[i].score > 0; i++) {
        const Str label = dict_key(&uncovered->keys, ranking.items[i].id);
        table_text(sheet, label);
        table_number(sheet, ranking.items[i].score, 0);
        table_count(sheet, counter_count(&stats->gold[of_slots], label));
    }
    table_end(sheet, of_slots ? "uncovered_slots" : "uncovered_intents",
              of_slots ? "Spans that no rule finds" : "Rows that no intent rule matches", sheet->top);
    VECTOR_FREE(ranking);
}

static void write_summary(Sheet *sheet, const Stats *stats, const RowScore *total, bool has_model) {
    static const char *const KEYS[] = {"intent_coverage", "slot_coverage"};
    static const char *const PHRASES[] = {"intent  rules match", "slot    rules find"};
    sheet_put_number(sheet, "rows", (double)stats->rows);
    sheet_say(sheet, "rows    %" PRId64 "\n", stats->rows);
    for (int of_slots = 0; of_slots < 2; of_slots++) {
        const Headline headline = of_slots ? HEADLINE_F1 : HEADLINE_ACCURACY;
        const int64_t gold = counter_total(&stats->gold[of_slots]);
        const double coverage = percent_of(gold - counter_total(&stats->uncovered[of_slots]), gold);
        const double score = percent_of(total->part[headline], total->whole[headline]);
        sheet_put_number(sheet, KEYS[of_slots], coverage);
        sheet_put_number(sheet, HEADLINES[headline].key, score);
        if (gold > 0)
            sheet_say(sheet, "%s %.2f%% of %s; %s is %.2f %s\n", PHRASES[of_slots], coverage,
                      of_slots ? "spans" : "rows", HEADLINES[headline].title, score,
                      has_model ? "with the model" : "from the rules alone");
    }
}

static void stats_free(Stats *stats) {
    for (size_t r = 0; r < stats->rules->rules.count; r++) {
        VECTOR_FREE(stats->tallies[r].rows);
        VECTOR_FREE(stats->tallies[r].relevant);
    }
    for (int of_slots = 0; of_slots < 2; of_slots++) {
        counter_free(&stats->gold[of_slots]);
        counter_free(&stats->uncovered[of_slots]);
    }
    counter_free(&stats->rivals);
    VECTOR_FREE(stats->rival_rows);
    metrics_free(&stats->scratch);
    free(stats->tallies);
    free(stats->seconds);
    free(stats->scores);
}

void rule_stats_write(Sheet *sheet, const LabelOptions *options, RuleSet *rules, const Batch *examples) {
    static const Heading RIVALS[] = {{"rows", "rows"}, {"rule", "rule"}, {"other", "and"}, {0}};
    Stats stats = {.rules = rules,
                   .examples = examples,
                   .tallies = NEW_ARRAY(RuleTally, rules->rules.count),
                   .seconds = NEW_ARRAY(double, rules->rules.count),
                   .scores = NEW_ARRAY(RowScore, examples->rows)};
    match_examples(&stats);
    const RowScore total = weigh_rules(&stats, *options);
    write_summary(sheet, &stats, &total, options->model != NULL);
    write_rules(sheet, &stats);
    write_mistakes(sheet, &stats);
    counter_write_pairs(&stats.rivals, sheet, RIVALS, "conflicts", "Rules that conflict");
    write_gaps(sheet, &stats, false);
    write_gaps(sheet, &stats, true);
    stats_free(&stats);
}
