#include "workbench/grep.h"

#include <inttypes.h>

#include "base/log.h"
#include "batch/calls.h"
#include "batch/copy.h"
#include "inspect/ranking.h"
#include "inspect/scan.h"
#include "metrics/metrics.h"
#include "workbench/claims.h"

#define FILE_NAME "pattern"

enum { DISTINCT_LIMIT = 1000000 }; /* of matched words; the rarer are then forgotten */

/* By label; the empty one stands for none. */
typedef struct {
    Counter all, matched;
} Shares;

typedef struct {
    Sheet *sheet;
    Judge judge;
    int64_t gave_up;
    Shares intents, speakers; /* of rows */
    Shares reasons;           /* of calls */
    Batch listed;             /* the first matches, with their ranges as predicted spans */
    int64_t last_listed;      /* the place past which no match is among those */
    Counter words;
    Counter slots; /* pairs of a group's name and the gold label of its tokens */
    bool any_spans;
    VECTOR(Range) ranges; /* of the row at hand, in bytes of its normal text */
} Grep;

/* The pattern goes on a line before the context's own, so it is rule 0. */
static RuleSet *build_rules(const char *prefix, Str pattern, const RuleSet *context, Error *error) {
    Buffer source = {0};
    RuleFiles files = {0};
    buffer_append(&source, str_from(prefix));
    buffer_append(&source, pattern);
    buffer_push(&source, '\n');
    buffer_append(&source, context->files.contents.count > 0 ? context->files.contents.items[0] : STR(""));
    for (size_t i = 0; i < MAX(1, context->files.names.count); i++) {
        VECTOR_PUSH(files.names, i > 0 ? context->files.names.items[i] : STR(FILE_NAME));
        VECTOR_PUSH(files.contents, i > 0 ? context->files.contents.items[i] : buffer_str(&source));
    }
    RuleSet *rules = ruleset_restore(&files, error);
    for (size_t i = 1; rules != NULL && i < rules->rules.count; i++)
        rules->rules.items[i].muted =
            rules->rules.items[i].kind != RULE_CUE || rules->rules.items[0].after == NONE;
    VECTOR_FREE(source);
    VECTOR_FREE(files.names);
    VECTOR_FREE(files.contents);
    return rules;
}

/* From a place in that made-up file to one in the pattern. */
static void relocate(Error *error, Str prefix) {
    const Error fault = *error;
    char *rest = NULL;
    error->status = STATUS_USAGE;
    if (!str_starts_with(str_from(fault.message), FILE_NAME ":1:"))
        return;
    const long column = strtol(fault.message + strlen(FILE_NAME ":1:"), &rest, 10) - utf8_length(prefix);
    if (column < -1)
        error_set(error, STATUS_USAGE, "--speaker or --after%s", rest);
    else
        error_set(error, STATUS_USAGE, "the pattern, at character %ld%s", MAX(1, column), rest);
}

static bool is_one_line(Str text) {
    return str_find(text, '\n') == text.size && utf8_valid_prefix(text) == text.size;
}

static Str write_prefix(const char *start, GrepQuery query, Arena *arena) {
    const bool both = query.speaker.size > 0 && query.after.size > 0;
    if (query.speaker.size + query.after.size == 0)
        return arena_printf(arena, "%s: ", start);
    return arena_printf(
        arena, "%s [%s%s%s%.*s]: ", start,
        query.speaker.size > 0 ? arena_printf(arena, "speaker=\"%.*s\"", STR_ARGS(query.speaker)).data : "",
        both ? ", " : "", query.after.size > 0 ? "after=" : "", STR_ARGS(query.after));
}

static RuleSet *compile(GrepQuery query, const RuleSet *context, Arena *arena, Error *error) {
    if (str_trim(query.pattern).size == 0 || !is_one_line(query.pattern)) {
        error_set(error, STATUS_USAGE,
                  "a pattern is one line of UTF-8 that is not blank; join choices with |");
        return NULL;
    }
    if (!is_one_line(query.speaker) || !is_one_line(query.after)) {
        error_set(error, STATUS_USAGE, "--speaker and --after each take one name");
        return NULL;
    }
    const Str as_intent = write_prefix("intent match", query, arena);
    RuleSet *rules = build_rules(write_prefix("slot", query, arena).data, query.pattern, context, error);
    rules = rules != NULL ? rules : build_rules(as_intent.data, query.pattern, context, error);
    if (rules == NULL)
        relocate(error, as_intent);
    return rules;
}

static int compare_ranges(const void *a, const void *b) {
    const Range *first = a;
    const Range *second = b;
    return first->start != second->start ? COMPARE(first->start, second->start)
                                         : COMPARE(second->end, first->end);
}

static void find_ranges(Grep *grep) {
    const Matches *matches = grep->judge.matches;
    grep->ranges.count = 0;
    for (size_t i = 0; i < matches->clues.count; i++)
        if (matches->clues.items[i].rule == 0)
            VECTOR_PUSH(grep->ranges, matches->clues.items[i].bytes);
    for (size_t i = 0; i < matches->hits.count; i++)
        VECTOR_PUSH(grep->ranges, matches->hits.items[i].bytes);
    VECTOR_SORT(grep->ranges, compare_ranges);
}

static void count_match(Grep *grep, const Labels *gold) {
    const Judge *judge = &grep->judge;
    for (size_t i = 0; i < grep->ranges.count; i++) {
        const Range bytes = grep->ranges.items[i];
        text_set(&grep->judge.span,
                 str_slice(buffer_str(&judge->text.normal), (size_t)bytes.start, (size_t)bytes.end));
        counter_add(&grep->words, buffer_str(&judge->span.folded), 1);
    }
    for (size_t i = 0; judge->matches->hits.count > 0 && i < judge->claims.count; i++) {
        const Claim *claim = &judge->claims.items[i];
        counter_add_pair(&grep->slots, claim->label,
                         claim->gold_span != NONE ? gold->spans[claim->gold_span].label : STR(""), 1);
    }
}

/* Calls that lie scattered do not come in input order. */
static void keep_first_matches(Grep *grep) {
    Batch *listed = &grep->listed;
    batch_keep_chosen_in_input_order(listed);
    if ((size_t)listed->rows <= grep->sheet->top)
        return;
    bool *kept = NEW_ARRAY(bool, listed->rows);
    memset(kept, true, grep->sheet->top);
    grep->last_listed = batch_integer(listed, COLUMN_PLACE, (int)grep->sheet->top);
    batch_keep(listed, kept, NULL);
    free(kept);
}

static void list_match(Grep *grep, const Batch *batch, int row) {
    Batch *listed = &grep->listed;
    if (batch_integer(batch, COLUMN_PLACE, row) >= grep->last_listed)
        return;
    batch_append_row(listed, batch, row);
    int32_t *starts = batch_place_items(listed, COLUMN_SLOT_START, listed->rows - 1, grep->ranges.count);
    int32_t *ends = batch_place_items(listed, COLUMN_SLOT_END, listed->rows - 1, grep->ranges.count);
    for (size_t i = 0; i < grep->ranges.count; i++) {
        const Range origin = text_origin_of_bytes(&grep->judge.text, grep->ranges.items[i]);
        starts[i] = origin.start;
        ends[i] = origin.end;
    }
    if ((size_t)listed->rows > 2 * grep->sheet->top)
        keep_first_matches(grep);
}

static void count_share(Shares *shares, Str label, bool matched) {
    counter_add(&shares->all, label, 1);
    if (matched)
        counter_add(&shares->matched, label, 1);
}

static bool starts_with_pattern(const IntVector *rules) {
    return rules->count > 0 && rules->items[0] == 0;
}

static bool try_row(Grep *grep, Batch *batch, int row) {
    const Judge *judge = &grep->judge;
    batch_set_integer(batch, COLUMN_SLOTS_KNOWN, row, true);
    judge_run(&grep->judge, batch, row);
    if (text_length(&judge->text) == 0 || batch_is_context(batch, row))
        return false;
    const bool matched = starts_with_pattern(&judge->matches->fired);
    grep->gave_up += starts_with_pattern(&judge->matches->gave_up);
    grep->any_spans |= judge->gold.span_count > 0;
    count_share(&grep->intents, judge->gold.intent, matched);
    count_share(&grep->speakers, batch_text(batch, COLUMN_SPEAKER, row), matched);
    if (matched) {
        find_ranges(grep);
        count_match(grep, &judge->gold);
        list_match(grep, batch, row);
    }
    return matched;
}

static void visit(void *context, Batch *batch) {
    Grep *grep = context;
    BATCH_EACH_CALL(call, batch) {
        Str reason = STR("");
        bool matched = false;
        for (int row = call.start; row < call.end; row++) {
            matched |= try_row(grep, batch, row);
            reason = reason.size > 0 ? reason : batch_name(batch, COLUMN_GOLD_REASON, row);
        }
        if (batch_in_call(batch, call.start))
            count_share(&grep->reasons, reason, matched);
    }
}

static bool has_labels(const Shares *shares) {
    return counter_count(&shares->all, STR("")) < counter_total(&shares->all);
}

static void write_matches(Grep *grep, bool of_calls) {
    static const Heading OF_ROWS[] = {{"row", "row"}, {"intent", "intent"}, {"text", "text"}, {0}};
    static const Heading OF_CALLS[] = {{"row", "row"},       {"call", "call"}, {"speaker", "speaker"},
                                       {"intent", "intent"}, {"text", "text"}, {0}};
    Sheet *sheet = grep->sheet;
    const Batch *listed = &grep->listed;
    keep_first_matches(grep);
    table_start(sheet, of_calls ? OF_CALLS : OF_ROWS);
    for (int row = 0; row < listed->rows; row++) {
        const NumberList starts = batch_list(listed, COLUMN_SLOT_START, row);
        const NumberList ends = batch_list(listed, COLUMN_SLOT_END, row);
        grep->ranges.count = 0;
        for (int i = 0; i < MIN(starts.count, ends.count); i++)
            VECTOR_PUSH(grep->ranges, (Range){starts.items[i], ends.items[i]});
        table_place(sheet, listed, row);
        if (of_calls) {
            table_text(sheet, batch_text(listed, COLUMN_CALL, row));
            table_text(sheet, batch_text(listed, COLUMN_SPEAKER, row));
        }
        table_text(sheet, batch_intent(listed, SET_GOLD, row));
        table_highlight(sheet, batch_text(listed, COLUMN_TEXT, row), grep->ranges.items, grep->ranges.count);
    }
    table_end(sheet, "matches",
              counter_total(&grep->intents.matched) > listed->rows ? "The first matches; --top shows more"
                                                                   : "Matches",
              SIZE_MAX);
}

static void write_shares(Sheet *sheet, const Shares *shares, const char *noun, const char *unit) {
    Arena *arena = &sheet->arena;
    const Heading headings[] = {{noun, noun},
                                {unit, unit},
                                {"precision", "% of matches"},
                                {"recall", arena_printf(arena, "%% of the %s", noun).data},
                                {0}};
    const int64_t matched = counter_total(&shares->matched);
    Ranking ranking = counter_ranking(&shares->matched, has_labels(shares) ? SIZE_MAX : 0);
    table_start(sheet, headings);
    for (size_t i = 0; i < ranking.count; i++) {
        const Str label = dict_key(&shares->matched.keys, ranking.items[i].id);
        const int64_t count = (int64_t)ranking.items[i].score;
        table_text(sheet, label);
        table_count(sheet, count);
        table_number(sheet, percent_of(count, matched), 1);
        table_number(sheet, percent_of(count, counter_count(&shares->all, label)), 1);
    }
    table_end(sheet, arena_printf(arena, "%ss", noun).data, arena_printf(arena, "By %s", noun).data,
              sheet->top);
    VECTOR_FREE(ranking);
}

static void write_words(const Grep *grep) {
    static const Heading HEADINGS[] = {{"count", "count"}, {"words", "words"}, {0}};
    Ranking ranking = counter_ranking(&grep->words, grep->sheet->top);
    table_start(grep->sheet, HEADINGS);
    for (size_t i = 0; i < ranking.count; i++) {
        table_number(grep->sheet, ranking.items[i].score, 0);
        table_text(grep->sheet, dict_key(&grep->words.keys, ranking.items[i].id));
    }
    table_end(grep->sheet, "words", "The commonest matched words", SIZE_MAX);
    VECTOR_FREE(ranking);
}

static void write_findings(Grep *grep) {
    static const Heading SLOTS[] = {{"count", "count"}, {"group", "group"}, {"gold", "gold"}, {0}};
    Sheet *sheet = grep->sheet;
    const int64_t rows = counter_total(&grep->intents.all);
    const int64_t matched = counter_total(&grep->intents.matched);
    const int64_t calls = counter_total(&grep->reasons.all);
    sheet_put_number(sheet, "rows", (double)rows);
    sheet_put_number(sheet, "matched", (double)matched);
    sheet_put_number(sheet, "gave_up", (double)grep->gave_up);
    sheet_say(sheet, "%" PRId64 " of %" PRId64 " row%s matched\n", matched, rows, plural(rows));
    if (calls > 0) {
        sheet_put_number(sheet, "calls", (double)calls);
        sheet_put_number(sheet, "matched_calls", (double)counter_total(&grep->reasons.matched));
        sheet_say(sheet, "in %" PRId64 " of %" PRId64 " call%s\n", counter_total(&grep->reasons.matched),
                  calls, plural(calls));
    }
    write_matches(grep, calls > 0);
    write_shares(sheet, &grep->intents, "intent", "rows");
    if (calls > 0) {
        write_shares(sheet, &grep->speakers, "speaker", "rows");
        write_shares(sheet, &grep->reasons, "reason", "calls");
    }
    counter_write_pairs(grep->any_spans ? &grep->slots : &(Counter){0}, sheet, SLOTS, "slots", "By slot");
    write_words(grep);
    if (grep->gave_up > 0)
        log_warning("the pattern gave up on %" PRId64 " row%s; look for a repeat inside a repeat",
                    grep->gave_up, plural(grep->gave_up));
}

bool grep_write(Sheet *sheet, GrepQuery query, const RuleSet *context, const StrVector *inputs,
                ReadOptions options, Error *error) {
    RuleSet *rules = compile(query, context, &sheet->arena, error);
    if (rules == NULL)
        return false;
    Grep grep = {.sheet = sheet, .last_listed = INT64_MAX, .words.limit = DISTINCT_LIMIT};
    batch_legend(&grep.listed);
    judge_init(&grep.judge, rules);
    options.labelled = true;
    const bool ok = scan_calls(inputs, &options, visit, &grep, error);
    if (ok || error->status == STATUS_PARTIAL)
        write_findings(&grep);
    Counter *counters[] = {
        &grep.intents.all, &grep.intents.matched, &grep.speakers.all, &grep.speakers.matched,
        &grep.reasons.all, &grep.reasons.matched, &grep.words,        &grep.slots};
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        counter_free(counters[i]);
    batch_free(&grep.listed);
    VECTOR_FREE(grep.ranges);
    judge_free(&grep.judge);
    ruleset_destroy(rules);
    return ok;
}
