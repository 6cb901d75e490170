#include "inspect/call_sheet.h"

#include "base/log.h"
#include "batch/calls.h"
#include "batch/shown.h"
#include "inspect/ranking.h"
#include "nn/layers.h"
#include "rules/calls.h"

enum { TELLING_WORDS = 6 };

static bool has_learnt_reason(const LabelledCall *call) {
    return call->model != NULL && dict_count(&call->model->reasons.names) > 0;
}

static int turn_of(const LabelledCall *call, int row) {
    return MAX(batch_number(call->turns, COLUMN_TURN, row), 0);
}

static void write_summary(Sheet *sheet, const LabelledCall *call) {
    const Str name = batch_text(call->calls, COLUMN_CALL_NAME, call->call);
    const int turns = batch_number(call->calls, COLUMN_CALL_TURNS, call->call);
    const double seconds = batch_real(call->calls, COLUMN_CALL_SECONDS, call->call);
    const Str reason = batch_name(call->calls, COLUMN_REASON, call->call);
    const double confidence = batch_real(call->calls, COLUMN_REASON_CONFIDENCE, call->call);
    sheet_put_text(sheet, "call", name);
    sheet_put_number(sheet, "seconds", seconds);
    sheet_put_text(sheet, "reason", reason);
    sheet_put_number(sheet, "reason_confidence", confidence);
    sheet_say(sheet, "call    %s%s%d turn%s", sheet_show(sheet, name), name.size > 0 ? ", " : "", turns,
              plural(turns));
    if (!isnan(seconds))
        sheet_say(sheet, " in %g seconds", seconds);
    if (call->turns->rows < turns)
        sheet_say(sheet, ", of which the result holds %d", call->turns->rows);
    sheet_say(sheet, "\nreason  %s", reason.size > 0 ? sheet_paint(sheet, reason, STYLE_TITLE) : "none");
    if (confidence > 0)
        sheet_say(sheet, ", confidence %.3f%s", confidence, reason.size > 0 ? "" : ", below the threshold");
    if (call->model != NULL && !has_learnt_reason(call))
        sheet_say(sheet, "; the model learnt no reasons, so it is the first intent that is no filler");
    sheet_say(sheet, "\n");
}

static void add_cues(Sheet *sheet, const RuleSet *rules, NumberList fired) {
    Dict names = {0};
    for (int i = 0; i < fired.count; i++)
        if (rules->rules.items[fired.items[i]].cue != NONE)
            dict_add(&names, dict_key(&rules->cues, rules->rules.items[fired.items[i]].cue));
    table_names(sheet, names.keys.items, names.keys.count);
    table_style(sheet, STYLE_MATCH);
    dict_free(&names);
}

static void write_turns(Sheet *sheet, const LabelledCall *call) {
    const Batch *turns = call->turns;
    double origin = NAN;
    for (int row = 0; row < turns->rows; row++)
        origin = fmin(origin, batch_real(turns, COLUMN_TIME, row));
    const Heading headings[] = {{"turn", "turn"},
                                {"second", isnan(origin) ? NULL : "second"},
                                {"speaker", "speaker"},
                                {"intent", "intent"},
                                {"confidence", NULL},
                                {"slots", NULL},
                                {"cues", dict_count(&call->rules->cues) > 0 ? "cues" : NULL},
                                {"text", "text"},
                                {0}};
    table_start(sheet, headings);
    for (int row = 0; row < turns->rows; row++) {
        table_count(sheet, turn_of(call, row));
        table_number(sheet, batch_real(turns, COLUMN_TIME, row) - origin, 1);
        table_text(sheet, batch_text(turns, COLUMN_SPEAKER, row));
        table_text(sheet, batch_is_context(turns, row) ? STR("") : batch_intent(turns, SET_PREDICTED, row));
        table_number(sheet, batch_real(turns, COLUMN_CONFIDENCE, row), 3);
        table_slots(sheet, batch_show_column(turns, COLUMN_SLOT_LABEL, row, &sheet->arena));
        add_cues(sheet, call->rules, batch_list(turns, COLUMN_FIRED, row));
        table_text(sheet, batch_text(turns, COLUMN_TEXT, row));
    }
    table_end(sheet, "turns", "Turns", SIZE_MAX);
}

/* JSON has them with the turns. */
static void write_slots(Sheet *sheet, const LabelledCall *call) {
    static const Heading HEADINGS[] = {{NULL, "turn"}, {NULL, "slots"}, {0}};
    table_start(sheet, HEADINGS);
    for (int row = 0; row < call->turns->rows; row++)
        if (batch_span_count(call->turns, SET_PREDICTED, row) > 0 && !batch_is_context(call->turns, row)) {
            table_count(sheet, turn_of(call, row));
            table_slots(sheet, batch_show_column(call->turns, COLUMN_SLOT_LABEL, row, &sheet->arena));
            table_style(sheet, STYLE_SLOT);
        }
    table_end(sheet, "slots", "Slots", SIZE_MAX);
}

static void read_call(ReasonReader *reader, const Reasons *reasons, const Batch *turns) {
    Text text = {0};
    reason_reader_start(reader, reasons);
    for (int row = 0; row < turns->rows; row++) {
        text_set(&text, batch_is_rejected(turns, row) ? STR("") : batch_text(turns, COLUMN_TEXT, row));
        reason_reader_add(reader, reasons, &text);
    }
    reason_reader_finish(reader);
    text_free(&text);
}

/* The words that raise this reason's score most above the mean of all the reasons'. */
static void add_telling_words(Sheet *sheet, const ReasonReader *reader, const Reasons *reasons, int reason) {
    const int count = dict_count(&reasons->names);
    Ranking words = {0};
    for (size_t i = 0; i < reader->inputs.count; i++) {
        const ReasonInput input = reader->inputs.items[i];
        const float *weights = reasons->weights.items + (size_t)input.row * (size_t)count;
        double lead = weights[reason];
        for (int k = 0; k < count; k++)
            lead -= (double)weights[k] / count;
        if (words.count == 0 || VECTOR_LAST(words).id != input.row / REASON_VIEWS)
            VECTOR_PUSH(words, (Ranked){input.row / REASON_VIEWS, 0});
        VECTOR_LAST(words).score += lead * input.value;
    }
    ranking_sort(&words, TELLING_WORDS);
    Str names[TELLING_WORDS];
    size_t shown = 0;
    for (; shown < words.count && words.items[shown].score > 0; shown++)
        names[shown] = dict_key(&reasons->words, words.items[shown].id);
    table_names(sheet, names, shown);
    VECTOR_FREE(words);
}

static void write_reasons(Sheet *sheet, const LabelledCall *call) {
    static const Heading HEADINGS[] = {
        {"reason", "reason"}, {"probability", "probability"}, {"words", "words for it"}, {0}};
    const Reasons *reasons = &call->model->reasons;
    const int count = dict_count(&reasons->names);
    float *shares = ARENA_ARRAY(&sheet->arena, float, count);
    ReasonReader reader = {0};
    Ranking ranking = {0};
    read_call(&reader, reasons, call->turns);
    reasons_score(reasons, reader.inputs.items, reader.inputs.count, shares);
    nn_softmax(shares, count);
    for (int k = 0; k < count && reader.turns > 0; k++)
        VECTOR_PUSH(ranking, (Ranked){k, shares[k]});
    ranking_sort(&ranking, sheet->top);
    table_start(sheet, HEADINGS);
    for (size_t i = 0; i < ranking.count; i++) {
        table_text(sheet, dict_key(&reasons->names, ranking.items[i].id));
        table_number(sheet, ranking.items[i].score, 3);
        add_telling_words(sheet, &reader, reasons, ranking.items[i].id);
    }
    table_end(sheet, "reasons", "The model's likeliest reasons", SIZE_MAX);
    VECTOR_FREE(ranking);
    reason_reader_free(&reader);
}

/* The flag's place in that column of the call, or NONE. */
static int find_flag(const LabelledCall *call, Column column, int flag) {
    return batch_find_name(call->calls, column, call->call, dict_key(&call->rules->flags, flag));
}

static void add_source(Sheet *sheet, const RuleSet *rules, int flag) {
    Buffer lines = {0};
    for (size_t i = 0; i < rules->flag_lines.count; i++) {
        const Str source = rules->flag_lines.items[i].source;
        if (rules->flag_lines.items[i].flag == flag)
            buffer_printf(&lines, "%s%.*s", lines.count > 0 ? "; or " : "",
                          STR_ARGS(str_trim(str_after(source, str_find(source, ':') + 1))));
    }
    table_text(sheet, buffer_str(&lines));
    VECTOR_FREE(lines);
}

static void write_raised(Sheet *sheet, const LabelledCall *call) {
    static const Heading HEADINGS[] = {{"name", "flag"}, {"turns", "turns"}, {"holds", "holds when"}, {0}};
    table_start(sheet, HEADINGS);
    for (int flag = 0; flag < dict_count(&call->rules->flags); flag++) {
        const int place = find_flag(call, COLUMN_FLAGS, flag);
        if (place == NONE)
            continue;
        table_text(sheet, dict_key(&call->rules->flags, flag));
        table_style(sheet, STYLE_ALERT);
        table_integers(sheet, batch_flag_turns(call->calls, call->call, place));
        add_source(sheet, call->rules, flag);
    }
    table_end(sheet, "flags", "Flags", SIZE_MAX);
    if (dict_count(&call->rules->flags) > 0 && batch_list(call->calls, COLUMN_FLAGS, call->call).count == 0)
        sheet_say(sheet, "\nNo flag is raised.\n");
}

static void write_undecided(Sheet *sheet, const LabelledCall *call) {
    static const Heading HEADINGS[] = {{"name", "flag"}, {"holds", "holds when"}, {0}};
    table_start(sheet, HEADINGS);
    for (int flag = 0; flag < dict_count(&call->rules->flags); flag++)
        if (find_flag(call, COLUMN_UNDECIDED, flag) != NONE) {
            table_text(sheet, dict_key(&call->rules->flags, flag));
            add_source(sheet, call->rules, flag);
        }
    table_end(sheet, "undecided", "Flags that need times which the call lacks", SIZE_MAX);
}

void call_sheet_write(Sheet *sheet, const LabelledCall *call) {
    write_summary(sheet, call);
    write_turns(sheet, call);
    if (!sheet->json)
        write_slots(sheet, call);
    if (has_learnt_reason(call))
        write_reasons(sheet, call);
    write_undecided(sheet, call);
    write_raised(sheet, call);
}
