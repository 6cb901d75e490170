#include "workbench/call_counts.h"

#include <inttypes.h>

#include "base/log.h"
#include "batch/calls.h"
#include "batch/copy.h"
#include "inspect/scan.h"
#include "label/roll_call.h"
#include "metrics/metrics.h"
#include "workbench/claims.h"

/* Of a rule, a cue or a flag. */
typedef struct {
    int64_t turns, calls, undecided;
    int64_t last_turn, last_call; /* that were counted, from 1 */
    Str first;                    /* the name of the first call, in input order */
    int64_t first_place;
} Occurrences;

struct CallCounts {
    const RuleSet *rules;
    Labeller *labeller;
    Batch batch;
    int64_t rows, turns, calls; /* the turns count those that are only context too */
    bool met_labels;
    Occurrences *by_rule, *by_cue, *by_flag;
    Arena arena;
};

CallCounts *call_counts_create(const LabelOptions *options) {
    CallCounts *counts = NEW(CallCounts);
    LabelOptions summing = *options;
    summing.lone_rows_are_calls = true;
    counts->rules = options->rules;
    counts->labeller = labeller_create(&summing);
    label_options_fill_legend(options, batch_legend(&counts->batch));
    counts->by_rule = ARENA_ZEROED(&counts->arena, Occurrences, options->rules->rules.count);
    counts->by_cue = ARENA_ZEROED(&counts->arena, Occurrences, dict_count(&options->rules->cues));
    counts->by_flag = ARENA_ZEROED(&counts->arena, Occurrences, dict_count(&options->rules->flags));
    return counts;
}

void call_counts_destroy(CallCounts *counts) {
    if (counts == NULL)
        return;
    labeller_destroy(counts->labeller);
    batch_free(&counts->batch);
    arena_free(&counts->arena);
    free(counts);
}

/* `first` is the row that sums up the call at hand. */
static void count_call(CallCounts *counts, Occurrences *seen, int first) {
    const int64_t place = batch_integer(&counts->batch, COLUMN_PLACE, first);
    if (seen->calls == 0 || place < seen->first_place) {
        seen->first = arena_str(&counts->arena, batch_call_name(&counts->batch, first, &counts->arena));
        seen->first_place = place;
    }
    seen->calls += seen->last_call != counts->calls;
    seen->last_call = counts->calls;
}

static void count_turn(CallCounts *counts, int row, int first) {
    const Batch *batch = &counts->batch;
    const NumberList fired = batch_list(batch, COLUMN_FIRED, row);
    const bool chosen =
        !batch_is_context(batch, row) && batch_number(batch, COLUMN_STATUS, row) == ROW_LABELLED;
    counts->turns++;
    counts->rows += chosen;
    counts->met_labels |=
        batch_intent(batch, SET_GOLD, row).size > 0 || batch_span_count(batch, SET_GOLD, row) > 0;
    for (int i = 0; i < fired.count; i++) {
        const int cue = counts->rules->rules.items[fired.items[i]].cue;
        Occurrences *seen = cue != NONE ? &counts->by_cue[cue] : &counts->by_rule[fired.items[i]];
        if (cue == NONE && !chosen)
            continue;
        seen->turns += seen->last_turn != counts->turns;
        seen->last_turn = counts->turns;
        count_call(counts, seen, first);
    }
}

/* The legend numbers the flags as the rules do. */
static void visit(void *context, Batch *input) {
    CallCounts *counts = context;
    Batch *batch = &counts->batch;
    batch_clear(batch);
    batch_append_all(batch, input);
    labeller_run(counts->labeller, batch);
    BATCH_EACH_CALL(call, batch) {
        const int first = batch_first_chosen(batch, call);
        const NumberList raised = batch_list(batch, COLUMN_FLAGS, first);
        const NumberList undecided = batch_list(batch, COLUMN_UNDECIDED, first);
        counts->calls++;
        for (int row = call.start; row < call.end; row++)
            count_turn(counts, row, first);
        for (int i = 0; i < raised.count; i++)
            count_call(counts, &counts->by_flag[raised.items[i]], first);
        for (int i = 0; i < undecided.count; i++)
            counts->by_flag[undecided.items[i]].undecided++;
    }
}

bool call_counts_take(CallCounts *counts, const StrVector *inputs, ReadOptions read, Error *error) {
    read.labelled = true;
    const bool ok = scan_calls(inputs, &read, visit, counts, error);
    if (ok)
        roll_call_warn(labeller_roll_call(counts->labeller), false);
    return ok;
}

bool call_counts_met_labels(const CallCounts *counts) {
    return counts->met_labels;
}

static void add_calls(Sheet *sheet, const CallCounts *counts, const Occurrences *seen) {
    table_count(sheet, seen->calls);
    table_number(sheet, percent_of(seen->calls, counts->calls), 1);
    table_text(sheet, seen->first);
}

static void add_remark(Sheet *sheet, Str remark, bool holds) {
    table_names(sheet, &remark, holds);
    table_style(sheet, STYLE_ALERT);
}

static void write_rules(const CallCounts *counts, Sheet *sheet) {
    static const Heading HEADINGS[] = {
        {"rule", "rule"},   {"says", "says"}, {"line", NULL},        {"rows", "rows"},   {"coverage", "%"},
        {"calls", "calls"}, {"percent", "%"}, {"first", "first in"}, {"flags", "flags"}, {0}};
    sheet_put_number(sheet, "rows", (double)counts->rows);
    sheet_say(sheet, "rows    %" PRId64 ", with no intents or slots to measure the rules against\n",
              counts->rows);
    table_start(sheet, HEADINGS);
    for (size_t r = 0; r < counts->rules->rules.count; r++) {
        const Rule *rule = &counts->rules->rules.items[r];
        if (rule->kind == RULE_CUE || rule->kind == RULE_SHAPE)
            continue;
        table_text(sheet, rule->name);
        table_text(sheet, rule_describe(rule, counts->rules, &sheet->arena));
        table_count(sheet, rule->line);
        table_count(sheet, counts->by_rule[r].turns);
        table_number(sheet, percent_of(counts->by_rule[r].turns, counts->rows), 1);
        add_calls(sheet, counts, &counts->by_rule[r]);
        add_remark(sheet, STR("dead"), counts->by_rule[r].turns == 0);
    }
    table_end(sheet, "rules", "Rules", SIZE_MAX);
}

static const char *title_of(const CallCounts *counts, const char *noun, Arena *arena) {
    return arena_printf(arena, "%s, in %" PRId64 " call%s", noun, counts->calls, plural(counts->calls)).data;
}

static void write_cues(const CallCounts *counts, Sheet *sheet) {
    static const Heading HEADINGS[] = {{"cue", "cue"},
                                       {"turns", "turns"},
                                       {"calls", "calls"},
                                       {"percent", "%"},
                                       {"first", "first in"},
                                       {"remarks", "remarks"},
                                       {0}};
    table_start(sheet, HEADINGS);
    for (int cue = 0; cue < dict_count(&counts->rules->cues); cue++) {
        table_text(sheet, dict_key(&counts->rules->cues, cue));
        table_count(sheet, counts->by_cue[cue].turns);
        add_calls(sheet, counts, &counts->by_cue[cue]);
        add_remark(sheet, STR("dead"), counts->by_cue[cue].turns == 0);
    }
    table_end(sheet, "cues", title_of(counts, "Cues", &sheet->arena), SIZE_MAX);
}

static void write_flags(const CallCounts *counts, Sheet *sheet) {
    static const Heading HEADINGS[] = {{"flag", "flag"},
                                       {"calls", "calls"},
                                       {"percent", "%"},
                                       {"first", "first in"},
                                       {"undecided", "undecided"},
                                       {"remarks", "remarks"},
                                       {0}};
    table_start(sheet, HEADINGS);
    for (int flag = 0; flag < dict_count(&counts->rules->flags); flag++) {
        const Occurrences *seen = &counts->by_flag[flag];
        table_text(sheet, dict_key(&counts->rules->flags, flag));
        add_calls(sheet, counts, seen);
        table_count(sheet, seen->undecided);
        add_remark(sheet,
                   seen->calls > 0       ? STR("always")
                   : seen->undecided > 0 ? STR("needs times")
                                         : STR("never"),
                   seen->calls == 0 || seen->calls == counts->calls);
    }
    table_end(sheet, "flags", title_of(counts, "Flags", &sheet->arena), SIZE_MAX);
}

void call_counts_write(const CallCounts *counts, Sheet *sheet) {
    if (!counts->met_labels)
        write_rules(counts, sheet);
    sheet_put_number(sheet, "calls", (double)counts->calls);
    write_cues(counts, sheet);
    write_flags(counts, sheet);
}
