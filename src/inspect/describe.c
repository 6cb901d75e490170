#include "inspect/describe.h"

#include <inttypes.h>
#include <math.h>

#include "base/log.h"
#include "inspect/weights.h"
#include "text/display.h"

enum { LIST_LIMIT = 20 };

static void add_indented(Buffer *out, const char *title, Str lines) {
    if (lines.size > 0)
        buffer_printf(out, "\n%s\n", title);
    for (Str line; str_next_piece(&lines, '\n', &line);)
        if (line.size > 0)
            buffer_printf(out, "  %.*s\n", STR_ARGS(line));
}

static void add_names(Buffer *out, const char *title, const StrVector *names) {
    buffer_printf(out, "%-13s %zu", title, names->count);
    for (size_t i = 0; i < MIN(names->count, LIST_LIMIT); i++) {
        buffer_append(out, i == 0 ? STR(": ") : STR(", "));
        display_append(out, names->items[i]);
    }
    buffer_printf(out, "%s\n", names->count > LIST_LIMIT ? ", ..." : "");
}

static void add_score(Buffer *out, int width, double score) {
    if (isnan(score))
        buffer_printf(out, "%*s", width, "-");
    else
        buffer_printf(out, "%*.2f", width, score);
}

static void add_doubted_rules(Buffer *out, const Trust *trust) {
    for (int id = 0, shown = 0; id < dict_count(&trust->rules); id++)
        if (trust->values.items[id] < 0.5F)
            buffer_printf(out, "%s  %.2f  %.*s\n",
                          shown++ == 0 ? "\nRules with little trust, of at most 1\n" : "",
                          (double)trust->values.items[id], STR_BRIEF(dict_key(&trust->rules, id)));
}

static void add_knowledge_of_calls(Buffer *out, const Model *model) {
    if (dict_count(&model->reasons.names) > 0)
        add_names(out, "reasons", &model->reasons.names.keys);
    if (dict_count(&model->speakers) > 0)
        add_names(out, "speakers", &model->speakers.keys);
    if (dict_count(&model->other_speakers) > 0)
        add_names(out, "only context", &model->other_speakers.keys);
    if (model_has_context(model))
        buffer_printf(out, "context       %" PRId64 " turns on each side, through %d words\n",
                      (int64_t)model->settings.context, dict_count(&model->context_words));
}

void describe_model(Buffer *out, const Model *model) {
    buffer_printf(out, "checksum      %016" PRIx64 "\n", model->checksum);
    if (dict_count(&model->intents) + dict_count(&model->slots) == 0) {
        buffer_printf(out, "gives         only reasons, from %d words\n", dict_count(&model->reasons.words));
        add_knowledge_of_calls(out, model);
        add_names(out, "rule files", &model->rules.names);
        return;
    }
    buffer_printf(out, "trained on    %" PRId64 " example%s, seed %" PRId64 "\n", model->examples,
                  plural(model->examples), model->seed);
    buffer_printf(out, "weights       %zu\nwords         %d\n", model->parameters.count,
                  dict_count(&model->words));
    add_names(out, "intents", &model->intents.keys);
    add_names(out, "slot labels", &model->slots.keys);
    add_knowledge_of_calls(out, model);
    add_names(out, "rule files", &model->rules.names);
    buffer_printf(out, "n-grams       %d\n", dict_count(&model->ngrams.keys));
    weights_describe(out, model);
    add_doubted_rules(out, &model->trust);

    Buffer settings = {0};
    settings_write(&model->settings, &settings);
    add_indented(out, "Settings", buffer_str(&settings));
    VECTOR_FREE(settings);

    buffer_printf(out, "\nTraining\n  epoch      loss  gradient norm  dev accuracy  dev F1\n");
    for (size_t i = 0; i < model->history.count; i++) {
        const Epoch *epoch = &model->history.items[i];
        buffer_printf(out, "  %5zu %9.4f %14.4f", i + 1, epoch->loss, epoch->gradient_norm);
        add_score(out, 14, epoch->dev_accuracy);
        add_score(out, 8, epoch->dev_f1);
        buffer_printf(out, "%s\n", (int64_t)i + 1 == model->best_epoch ? "  <- kept" : "");
    }
}

void describe_row_counts(Buffer *out, const ResultHeader *header) {
    const int64_t rows = result_header_rows(header);
    buffer_printf(out, "%" PRId64 " row%s", rows, plural(rows));
    for (int status = 0; status < ROW_STATUS_COUNT; status++)
        buffer_printf(out, "%s %" PRId64 " %s", status == 0 ? ":" : ",", header->status_counts[status],
                      row_status_name((RowStatus)status));
}

int describe_problems(Buffer *out, const ResultHeader *header) {
    int unread = 0;
    for (size_t i = 0; i < header->input_errors.count; i++)
        if (header->input_errors.items[i].size > 0 && ++unread <= LIST_LIMIT)
            buffer_printf(out, "%s (%" PRId64 " row%s of it kept)\n", header->input_errors.items[i].data,
                          header->input_rows.items[i], plural(header->input_rows.items[i]));
    if (unread > LIST_LIMIT)
        buffer_printf(out, "%d more inputs could not be read in full; the result's inputs/error names them\n",
                      unread - LIST_LIMIT);
    if (header->status_counts[ROW_REJECTED] > 0)
        buffer_printf(out, "%" PRId64 " row%s rejected; `retag export` gives each one's reason\n",
                      header->status_counts[ROW_REJECTED], plural(header->status_counts[ROW_REJECTED]));
    for (size_t flag = 0; flag < header->counts[COLUMN_UNDECIDED].count; flag++) {
        const int64_t calls = header->counts[COLUMN_UNDECIDED].items[flag];
        if (calls > 0)
            buffer_printf(out,
                          "the flag %s needs times that %" PRId64
                          " call%s lacked, and is not raised there; give turns a `time` and an `end`\n",
                          result_names(header, NAMES_FLAGS)->items[flag].data, calls, plural(calls));
    }
    if (header->repaired > 0)
        buffer_printf(out, "bytes that are not UTF-8 became U+FFFD in %" PRId64 " row%s\n", header->repaired,
                      plural(header->repaired));
    for (size_t i = 0, shown = 0; i < header->counts[COLUMN_GAVE_UP].count; i++)
        if (header->counts[COLUMN_GAVE_UP].items[i] > 0 && ++shown <= LIST_LIMIT)
            buffer_printf(out,
                          "the rule %.*s gave up on %" PRId64
                          " row%s, which were labelled without it; remove its nested or unbounded repeats\n",
                          STR_ARGS(result_names(header, NAMES_RULES)->items[i]),
                          header->counts[COLUMN_GAVE_UP].items[i],
                          plural(header->counts[COLUMN_GAVE_UP].items[i]));
    return unread;
}

int warn_of_problems(const ResultHeader *header) {
    Buffer text = {0};
    const int unread = describe_problems(&text, header);
    for (Str rest = buffer_str(&text), line; str_next_piece(&rest, '\n', &line) && line.size > 0;)
        log_warning("%.*s", STR_ARGS(line));
    VECTOR_FREE(text);
    return unread;
}

typedef struct {
    int64_t count;
    Str label;
} RankedLabel;

static int compare_ranked(const void *a, const void *b) {
    const RankedLabel *first = a;
    const RankedLabel *second = b;
    return first->count != second->count ? COMPARE(second->count, first->count)
                                         : str_compare(first->label, second->label);
}

static void add_commonest(Buffer *out, const char *title, const ResultHeader *header, Column column) {
    const CountVector *counts = &header->counts[column];
    RankedLabel *ranked = NEW_ARRAY(RankedLabel, counts->count);
    for (size_t i = 0; i < counts->count; i++)
        ranked[i] = (RankedLabel){counts->items[i], result_names(header, COLUMNS[column].names)->items[i]};
    memory_sort(ranked, counts->count, sizeof *ranked, compare_ranked);
    for (size_t i = 0; i < MIN(counts->count, LIST_LIMIT) && ranked[i].count > 0; i++) {
        buffer_printf(out, "%s  %12" PRId64 "  ", i == 0 ? title : "", ranked[i].count);
        display_append(out, ranked[i].label);
        buffer_push(out, '\n');
    }
    free(ranked);
}

/* Every flag, since one that is never raised is news too. */
static void add_flags(Buffer *out, const ResultHeader *header) {
    const StrVector *names = result_names(header, NAMES_FLAGS);
    const double calls = (double)MAX(result_header_calls(header), 1);
    for (size_t i = 0; i < header->counts[COLUMN_FLAGS].count; i++) {
        const int64_t raised = header->counts[COLUMN_FLAGS].items[i];
        buffer_printf(out, "%s  %12" PRId64 "  %s, in %.1f%% of calls\n", i == 0 ? "\nFlags\n" : "", raised,
                      names->items[i].data, 100 * (double)raised / calls);
    }
}

void describe_result(Buffer *out, const ResultHeader *header) {
    buffer_printf(out, "written by    retag %.*s\ncontent       ", STR_ARGS(header->version));
    describe_row_counts(out, header);
    if (result_header_calls(header) > 0)
        buffer_printf(out, "\ncalls         %" PRId64, result_header_calls(header));
    if (header->model.size > 0)
        buffer_printf(out, "\nmodel         %.*s, checksum %.*s\n", STR_ARGS(header->model),
                      STR_ARGS(header->model_checksum));
    else
        buffer_printf(out, "\nmodel         none: rules alone\n");
    buffer_printf(out, "rules         %zu\n", result_names(header, NAMES_RULES)->count);
    add_names(out, "rule files", &header->rule_file_names);
    add_names(out, "inputs", result_names(header, NAMES_FILES));
    add_indented(out, "Options", header->options);
    add_commonest(out, "\nCommonest intents\n", header, COLUMN_INTENT);
    add_commonest(out, "\nCommonest slots\n", header, COLUMN_SLOT_LABEL);
    add_commonest(out, "\nCommonest reasons\n", header, COLUMN_REASON);
    add_flags(out, header);
    Buffer problems = {0};
    describe_problems(&problems, header);
    add_indented(out, "Problems", buffer_str(&problems));
    VECTOR_FREE(problems);
}

void describe_scores(Buffer *out, const Metrics *metrics) {
    const Scores s = metrics_scores(metrics);
    const int64_t reasons = metrics->reasons.total.gold;
    if (s.rows > 0 || reasons == 0)
        buffer_printf(out, "rows    %" PRId64 "\n", s.rows);
    if (metrics->intents.total.gold > 0)
        buffer_printf(out, "intent  accuracy %.2f, any of a joined intent %.2f, macro-F1 %.2f\n", s.accuracy,
                      s.accuracy_any, s.intent_macro_f1);
    if (metrics->slots.total.gold + metrics->slots.total.predicted > 0)
        buffer_printf(out, "slot    F1 %.2f (precision %.2f, recall %.2f), strict F1 %.2f, macro-F1 %.2f\n",
                      s.f1, s.precision, s.recall, s.strict_f1, s.slot_macro_f1);
    if (s.rows > 0 || reasons == 0)
        buffer_printf(out, "frame   accuracy %.2f\n", s.frame_accuracy);
    if (metrics->calls > 0)
        buffer_printf(out, "calls   %" PRId64 "\n", metrics->calls);
    if (reasons > 0)
        buffer_printf(out, "reason  accuracy %.2f, macro-F1 %.2f", s.reason_accuracy, s.reason_macro_f1);
    if (reasons > 0 && reasons < metrics->calls)
        buffer_printf(out, ", of the %" PRId64 " with a reason", reasons);
    if (reasons > 0)
        buffer_push(out, '\n');
}

void describe_scores_json(JsonWriter *json, const Metrics *metrics) {
    enum { DECIMALS = 4 };
    const Scores scores = metrics_scores(metrics);
    json_open(json, "intent", JSON_OBJECT);
    json_put_fixed(json, "accuracy", scores.accuracy, DECIMALS);
    json_put_fixed(json, "accuracy_any", scores.accuracy_any, DECIMALS);
    json_put_fixed(json, "macro_f1", scores.intent_macro_f1, DECIMALS);
    json_close(json);
    json_open(json, "slot", JSON_OBJECT);
    json_put_fixed(json, "f1", scores.f1, DECIMALS);
    json_put_fixed(json, "strict_f1", scores.strict_f1, DECIMALS);
    json_put_fixed(json, "macro_f1", scores.slot_macro_f1, DECIMALS);
    json_put_fixed(json, "precision", scores.precision, DECIMALS);
    json_put_fixed(json, "recall", scores.recall, DECIMALS);
    json_close(json);
    json_put_fixed(json, "frame_accuracy", scores.frame_accuracy, DECIMALS);
    json_put_integer(json, "rows", scores.rows);
    json_put_integer(json, "calls", metrics->calls);
    json_open(json, "reason", JSON_OBJECT);
    json_put_fixed(json, "accuracy", scores.reason_accuracy, DECIMALS);
    json_put_fixed(json, "macro_f1", scores.reason_macro_f1, DECIMALS);
    json_close(json);
}
