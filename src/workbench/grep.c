#include "workbench/grep.h"

#include <inttypes.h>

#include "base/log.h"
#include "inspect/ranking.h"
#include "inspect/scan.h"
#include "metrics/metrics.h"
#include "workbench/claims.h"

#define FILE_NAME "pattern"
#define AS_SLOT "slot: "
#define AS_INTENT "intent match: "

enum { DISTINCT_LIMIT = 1000000 }; /* of matched words; the rarer are then forgotten */

typedef struct {
    Sheet *sheet;
    Judge judge;
    int64_t rows, matched, gave_up;
    Counter all_intents, intents, words;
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
        rules->rules.items[i].muted = true;
    VECTOR_FREE(source);
    VECTOR_FREE(files.names);
    VECTOR_FREE(files.contents);
    return rules;
}

/* From a place in that made-up file to one in the pattern. */
static void relocate(Error *error) {
    const Error fault = *error;
    char *rest = NULL;
    error->status = STATUS_USAGE;
    if (!str_starts_with(str_from(fault.message), FILE_NAME ":1:"))
        return;
    const long column = strtol(fault.message + strlen(FILE_NAME ":1:"), &rest, 10) - (long)strlen(AS_INTENT);
    error_set(error, STATUS_USAGE, "the pattern, at character %ld%s", MAX(1, column), rest);
}

static RuleSet *compile(Str pattern, const RuleSet *context, Error *error) {
    if (str_trim(pattern).size == 0 || str_find(pattern, '\n') < pattern.size ||
        utf8_valid_prefix(pattern) < pattern.size) {
        error_set(error, STATUS_USAGE,
                  "a pattern is one line of UTF-8 that is not blank; join choices with |");
        return NULL;
    }
    RuleSet *rules = build_rules(AS_SLOT, pattern, context, error);
    rules = rules != NULL ? rules : build_rules(AS_INTENT, pattern, context, error);
    if (rules == NULL)
        relocate(error);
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
        VECTOR_PUSH(grep->ranges, matches->clues.items[i].bytes);
    for (size_t i = 0; i < matches->hits.count; i++)
        VECTOR_PUSH(grep->ranges, matches->hits.items[i].bytes);
    VECTOR_SORT(grep->ranges, compare_ranges);
}

static void count_match(Grep *grep, const Labels *gold) {
    const Judge *judge = &grep->judge;
    counter_add(&grep->intents, gold->intent, 1);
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

static void list_match(Grep *grep, const Batch *row) {
    for (size_t i = 0; i < grep->ranges.count; i++)
        grep->ranges.items[i] = text_origin_of_bytes(&grep->judge.text, grep->ranges.items[i]);
    table_place(grep->sheet, row, 0);
    table_text(grep->sheet, grep->judge.gold.intent);
    table_highlight(grep->sheet, batch_text(row, COLUMN_TEXT, 0), grep->ranges.items, grep->ranges.count);
}

static void visit(void *context, Batch *row) {
    Grep *grep = context;
    batch_set_integer(row, COLUMN_SLOTS_KNOWN, 0, true);
    judge_run(&grep->judge, row, 0);
    if (text_length(&grep->judge.text) == 0)
        return;
    grep->rows++;
    grep->gave_up += grep->judge.matches->gave_up.count > 0;
    grep->any_spans |= grep->judge.gold.span_count > 0;
    counter_add(&grep->all_intents, grep->judge.gold.intent, 1);
    if (grep->judge.matches->fired.count == 0)
        return;
    find_ranges(grep);
    count_match(grep, &grep->judge.gold);
    if ((size_t)grep->matched++ < grep->sheet->top)
        list_match(grep, row);
}

static void write_intents(const Grep *grep) {
    static const Heading HEADINGS[] = {{"intent", "intent"},
                                       {"rows", "rows"},
                                       {"precision", "% of matches"},
                                       {"recall", "% of the intent"},
                                       {0}};
    Sheet *sheet = grep->sheet;
    const bool labelled = counter_count(&grep->all_intents, STR("")) < grep->rows;
    Ranking ranking = counter_ranking(&grep->intents, labelled ? SIZE_MAX : 0);
    table_start(sheet, HEADINGS);
    for (size_t i = 0; i < ranking.count; i++) {
        const Str intent = dict_key(&grep->intents.keys, ranking.items[i].id);
        const int64_t rows = (int64_t)ranking.items[i].score;
        table_text(sheet, intent);
        table_count(sheet, rows);
        table_number(sheet, percent_of(rows, grep->matched), 1);
        table_number(sheet, percent_of(rows, counter_count(&grep->all_intents, intent)), 1);
    }
    table_end(sheet, "intents", "By intent", sheet->top);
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

static void write_findings(const Grep *grep) {
    static const Heading SLOTS[] = {{"count", "count"}, {"group", "group"}, {"gold", "gold"}, {0}};
    Sheet *sheet = grep->sheet;
    sheet_put_number(sheet, "rows", (double)grep->rows);
    sheet_put_number(sheet, "matched", (double)grep->matched);
    sheet_put_number(sheet, "gave_up", (double)grep->gave_up);
    sheet_say(sheet, "%" PRId64 " of %" PRId64 " row%s matched\n", grep->matched, grep->rows,
              plural(grep->rows));
    table_end(sheet, "matches",
              (size_t)grep->matched > sheet->top ? "The first matches; --top shows more" : "Matches",
              SIZE_MAX);
    write_intents(grep);
    counter_write_pairs(grep->any_spans ? &grep->slots : &(Counter){0}, sheet, SLOTS, "slots", "By slot");
    write_words(grep);
    if (grep->gave_up > 0)
        log_warning("the pattern gave up on %" PRId64 " row%s; look for a repeat inside a repeat",
                    grep->gave_up, plural(grep->gave_up));
}

bool grep_write(Sheet *sheet, Str pattern, const RuleSet *context, const StrVector *inputs,
                ReadOptions options, Error *error) {
    static const Heading HEADINGS[] = {{"row", "row"}, {"intent", "intent"}, {"text", "text"}, {0}};
    RuleSet *rules = compile(pattern, context, error);
    if (rules == NULL)
        return false;
    Grep grep = {.sheet = sheet, .words.limit = DISTINCT_LIMIT};
    judge_init(&grep.judge, rules);
    table_start(sheet, HEADINGS);
    options.labelled = true;
    const bool ok = scan_rows(inputs, &options, visit, &grep, error);
    if (ok || error->status == STATUS_PARTIAL)
        write_findings(&grep);
    Counter *counters[] = {&grep.all_intents, &grep.intents, &grep.words, &grep.slots};
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        counter_free(counters[i]);
    VECTOR_FREE(grep.ranges);
    judge_free(&grep.judge);
    ruleset_destroy(rules);
    return ok;
}
