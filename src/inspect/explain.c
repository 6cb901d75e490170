#include "inspect/explain.h"

#include <math.h>

#include "batch/calls.h"
#include "batch/copy.h"
#include "batch/shown.h"
#include "inspect/call_sheet.h"
#include "inspect/ranking.h"
#include "inspect/weights.h"
#include "label/attention.h"
#include "label/listener.h"
#include "rules/calls.h"

/* The text is labelled as it would be, then with nothing that binds, then with no rules at all, and a turn
 * also without the rest of its call. */
typedef enum { VIEW_FULL, VIEW_UNBOUND, VIEW_BARE, VIEW_ALONE, VIEW_COUNT } View;

struct Explainer {
    LabelOptions options;
    RuleSet *rules, *no_rules;
    Labeller *labellers[VIEW_COUNT];
    Matcher *matcher;
    CallWalk *walk;
    Listener *listener;
    Attender *attender; /* or NULL */

    Str original;
    Text text;
    Batch views[VIEW_COUNT];
    int row;     /* the one that is explained, in all views but the last */
    bool learnt; /* the model, if any, labels its speaker */
    const Matches *matches;
};

Explainer *explainer_create(const LabelOptions *options, RuleSet *rules) {
    Explainer *explainer = NEW(Explainer);
    explainer->options = *options;
    explainer->options.afresh = true;
    explainer->rules = rules;
    explainer->options.lone_rows_are_calls = true;
    explainer->no_rules = ruleset_load(NULL, &(Error){0});
    for (View view = 0; view < VIEW_COUNT; view++) {
        LabelOptions own = explainer->options;
        own.rules = view == VIEW_BARE ? explainer->no_rules : own.rules;
        own.notices = NULL;
        explainer->labellers[view] = labeller_create(&own);
    }
    explainer->walk = call_walk_create(rules);
    explainer->listener = listener_create(&explainer->options);
    explainer->matcher = matcher_create(rules);
    if (label_options_predict_intents(options))
        explainer->attender = attender_create(options->model, rules);
    return explainer;
}

void explainer_destroy(Explainer *explainer) {
    if (explainer == NULL)
        return;
    for (View view = 0; view < VIEW_COUNT; view++) {
        labeller_destroy(explainer->labellers[view]);
        batch_free(&explainer->views[view]);
    }
    matcher_destroy(explainer->matcher);
    call_walk_destroy(explainer->walk);
    listener_destroy(explainer->listener);
    attender_destroy(explainer->attender);
    ruleset_destroy(explainer->no_rules);
    text_free(&explainer->text);
    free(explainer);
}

/* The full view comes last, and leaves the rules as they were. */
static void label_views(Explainer *explainer, const Batch *turns) {
    RuleSet *rules = explainer->rules;
    for (int view = VIEW_COUNT - 1; view >= 0; view--) {
        for (size_t i = 0; i < rules->rules.count; i++)
            rules->rules.items[i].muted = view == VIEW_UNBOUND && force_binds(rules->rules.items[i].force);
        Batch *batch = &explainer->views[view];
        batch_clear(batch);
        batch_legend(batch);
        if (view == VIEW_ALONE) {
            batch_append_row(batch, turns, explainer->row);
            batch_set_integer(batch, COLUMN_TURN, 0, 0);
        } else {
            batch_append_all(batch, turns);
        }
        labeller_run(explainer->labellers[view], batch);
    }
}

static const float *probabilities_of(const Explainer *explainer, View view) {
    return labeller_probabilities(explainer->labellers[view], explainer->row);
}

static void write_answer(const Explainer *explainer, Sheet *sheet) {
    const Str intent = batch_intent(&explainer->views[VIEW_FULL], SET_PREDICTED, explainer->row);
    const double confidence = batch_real(&explainer->views[VIEW_FULL], COLUMN_CONFIDENCE, explainer->row);
    const Matches *matches = explainer->matches;
    const bool predicted = label_options_predict_intents(&explainer->options);
    sheet_put_text(sheet, "text", explainer->original);
    sheet_put_text(sheet, "intent", intent);
    sheet_put_number(sheet, "confidence", confidence);
    sheet_say(sheet, "text    %s\nintent  %s", sheet_show(sheet, explainer->original),
              intent.size > 0 ? sheet_paint(sheet, intent, STYLE_TITLE) : "none");
    if (text_length(&explainer->text) == 0)
        sheet_say(sheet, "; the text has no tokens");
    else if (!explainer->learnt)
        sheet_say(sheet, "; the model did not learn from this speaker, so only rules that name it apply");
    else if (predicted)
        sheet_say(sheet, ", confidence %.3f%s", confidence,
                  confidence < explainer->options.threshold ? ", below the threshold" : "");
    else if (matches->intent != NONE &&
             str_equal(intent, dict_key(&explainer->rules->intents, matches->intent)))
        sheet_say(sheet, ", by %s",
                  matches->decider != NONE
                      ? sheet_show(sheet, explainer->rules->rules.items[matches->decider].name)
                      : "default");
    sheet_say(sheet, "\n");
}

static void write_views(const Explainer *explainer, Sheet *sheet) {
    static const Heading HEADINGS[] = {{"with", "with"}, {"intent", "intent"}, {"slots", "slots"}, {0}};
    static const char *const NAMES[VIEW_COUNT] = {"all rules", "no constraints", "no rules", "no other turn"};
    table_start(sheet, HEADINGS);
    for (View view = 0; view < VIEW_COUNT; view++) {
        const int row = view == VIEW_ALONE ? 0 : explainer->row;
        if ((view == VIEW_UNBOUND &&
             batch_list(&explainer->views[VIEW_FULL], COLUMN_CONSTRAINTS, row).count == 0) ||
            (view == VIEW_ALONE && explainer->views[VIEW_FULL].rows == 1) ||
            (view == VIEW_BARE && explainer->options.model == NULL))
            continue;
        table_text(sheet, str_from(NAMES[view]));
        table_text(sheet, batch_intent(&explainer->views[view], SET_PREDICTED, row));
        table_slots(sheet, batch_show_column(&explainer->views[view], COLUMN_SLOT_LABEL, row, &sheet->arena));
        table_style(sheet, STYLE_SLOT);
    }
    table_end(sheet, "answers", "Answers", SIZE_MAX);
}

/* Those that are likeliest with rules or without, in the order of the first. */
static Ranking rank_intents(const Explainer *explainer, size_t limit) {
    const float *full = probabilities_of(explainer, VIEW_FULL);
    const float *bare = probabilities_of(explainer, VIEW_BARE);
    Ranking ranking = {0};
    for (int k = 0; full != NULL && bare != NULL && k < dict_count(&explainer->options.model->intents); k++)
        VECTOR_PUSH(ranking, (Ranked){k, MAX(full[k], bare[k])});
    ranking_sort(&ranking, limit);
    for (size_t i = 0; full != NULL && i < ranking.count; i++)
        ranking.items[i].score = full[ranking.items[i].id];
    ranking_sort(&ranking, limit);
    return ranking;
}

static void write_intents(const Explainer *explainer, Sheet *sheet) {
    static const Heading HEADINGS[] = {
        {"intent", "intent"}, {"probability", "with rules"}, {"without_rules", "without"}, {0}};
    Ranking ranking = rank_intents(explainer, sheet->top);
    table_start(sheet, HEADINGS);
    for (size_t i = 0; i < ranking.count; i++) {
        table_text(sheet, dict_key(&explainer->options.model->intents, ranking.items[i].id));
        table_number(sheet, ranking.items[i].score, 3);
        table_number(sheet, probabilities_of(explainer, VIEW_BARE)[ranking.items[i].id], 3);
    }
    table_end(sheet, "intents", "The model's likeliest intents", SIZE_MAX);
    VECTOR_FREE(ranking);
}

static void add_hits(const Explainer *explainer, SpanVector *spans, int rule, const SlotHit *hits,
                     size_t count) {
    for (size_t i = 0; i < count; i++) {
        const Range origin = text_origin_of_bytes(&explainer->text, hits[i].bytes);
        if (hits[i].rule == rule)
            VECTOR_PUSH(*spans, (Span){dict_key(&explainer->rules->slots, hits[i].label), origin.start,
                                       origin.end, false});
    }
}

static void add_findings(const Explainer *explainer, Sheet *sheet, int rule) {
    const Matches *matches = explainer->matches;
    StrVector clues = {0};
    SpanVector spans = {0};
    for (size_t i = 0; i < matches->clues.count; i++) {
        const Range origin = text_origin_of_bytes(&explainer->text, matches->clues.items[i].bytes);
        if (matches->clues.items[i].rule == rule)
            VECTOR_PUSH(clues, utf8_slice(explainer->original, origin.start, origin.end));
    }
    add_hits(explainer, &spans, rule, matches->hits.items, matches->hits.count);
    add_hits(explainer, &spans, rule, matches->binding_hits.items, matches->binding_hits.count);
    table_names(sheet, clues.items, clues.count);
    table_style(sheet, STYLE_MATCH);
    table_spans(sheet, explainer->original, spans.items, (int)spans.count);
    table_style(sheet, STYLE_SLOT);
    VECTOR_FREE(clues);
    VECTOR_FREE(spans);
}

static void write_fired(const Explainer *explainer, Sheet *sheet) {
    static const Heading HEADINGS[] = {{"rule", "rule"},
                                       {"force", "force"},
                                       {"intent", "intent"},
                                       {"clues", "clue words"},
                                       {"slots", "slots"},
                                       {"source", NULL},
                                       {0}};
    const IntVector *fired = &explainer->matches->fired;
    table_start(sheet, HEADINGS);
    for (size_t i = 0; i < fired->count; i++) {
        const Rule *rule = &explainer->rules->rules.items[fired->items[i]];
        table_text(sheet, rule->name);
        table_text(sheet, rule->cue != NONE ? arena_printf(&sheet->arena, "cue %s",
                                                           dict_key(&explainer->rules->cues, rule->cue).data)
                                            : force_name(rule->force));
        table_text(sheet,
                   rule->intent != NONE ? dict_key(&explainer->rules->intents, rule->intent) : STR(""));
        add_findings(explainer, sheet, fired->items[i]);
        table_text(sheet, rule->source);
    }
    table_end(sheet, "rules", "Rules that fired", SIZE_MAX);
    if (fired->count == 0)
        sheet_say(sheet, "\nNo rule fired.\n");
}

static void write_rules(const Explainer *explainer, Sheet *sheet, Column column, const char *title) {
    const NumberList rules = batch_list(&explainer->views[VIEW_FULL], column, explainer->row);
    static const Heading HEADINGS[] = {{"rule", "rule"}, {"source", "as written"}, {0}};
    table_start(sheet, HEADINGS);
    for (int i = 0; i < rules.count; i++) {
        table_text(sheet, explainer->rules->rules.items[rules.items[i]].name);
        table_style(sheet, STYLE_ALERT);
        table_text(sheet, explainer->rules->rules.items[rules.items[i]].source);
    }
    table_end(sheet, COLUMNS[column].key, title, SIZE_MAX);
}

/* For the model's own best intent, which a hard rule or the threshold may have set aside. */
static const TokenWeight *find_attention(Explainer *explainer, Str *intent) {
    const float *probabilities = probabilities_of(explainer, VIEW_FULL);
    if (probabilities == NULL)
        return NULL;
    const Dict *intents = &explainer->options.model->intents;
    const int best = kernels()->argmax(probabilities, dict_count(intents));
    *intent = dict_key(intents, best);
    return attender_weigh(explainer->attender,
                          &labeller_sentence(explainer->labellers[VIEW_FULL], explainer->row)->features,
                          best);
}

typedef struct {
    bool clue;
    Str slot;
} TokenRole;

static const TokenRole *find_roles(const Explainer *explainer, Arena *arena) {
    const Text *text = &explainer->text;
    const Labels labels = batch_labels(&explainer->views[VIEW_FULL], SET_PREDICTED, explainer->row, arena);
    TokenRole *roles = ARENA_ZEROED(arena, TokenRole, text_length(text));
    for (size_t i = 0; i < explainer->matches->clues.count; i++)
        for (Range tokens = text_tokens_in_bytes(text, explainer->matches->clues.items[i].bytes);
             tokens.start < tokens.end;)
            roles[tokens.start++].clue = true;
    for (int i = 0; i < labels.span_count; i++)
        for (Range tokens = text_tokens_in_origin(text, (Range){labels.spans[i].start, labels.spans[i].end});
             tokens.start < tokens.end;)
            roles[tokens.start++].slot = labels.spans[i].label;
    return roles;
}

static void write_tokens(Explainer *explainer, Sheet *sheet) {
    static const char BAR[] = "####################";
    const Text *text = &explainer->text;
    const TokenRole *roles = find_roles(explainer, &sheet->arena);
    Str intent = {0};
    const TokenWeight *weights = find_attention(explainer, &intent);
    const Heading columns[] = {{"token", "token"}, {"start", NULL},
                               {"end", NULL},      {NULL, "clue"},
                               {"slot", "slot"},   {"attention", weights != NULL ? "attention" : NULL},
                               {NULL, ""},         {0}};
    table_start(sheet, columns);
    for (int token = 0; token < text_length(text); token++) {
        const Range origin = text_origin_of_tokens(text, (Range){token, token + 1});
        const double weight = weights != NULL ? weights[token].weight : NAN;
        table_text(sheet, text_key(text, token));
        table_style(sheet, roles[token].clue            ? STYLE_MATCH
                           : roles[token].slot.size > 0 ? STYLE_SLOT
                                                        : STYLE_PLAIN);
        table_count(sheet, origin.start);
        table_count(sheet, origin.end);
        table_text(sheet, roles[token].clue ? STR("yes") : STR(""));
        table_text(sheet, roles[token].slot);
        table_number(sheet, weight, 3);
        table_text(sheet, weight >= 0.025 ? (Str){BAR, (size_t)MIN(20, lround(weight * 20))} : STR(" "));
    }
    table_end(sheet, "tokens",
              weights != NULL
                  ? arena_printf(&sheet->arena, "Tokens, and attention for %.*s", STR_ARGS(intent)).data
                  : "Tokens",
              SIZE_MAX);
}

/* Again, for what the labeller does not keep: the words that each rule matched. */
static void match_turn(Explainer *explainer) {
    const Batch *turns = &explainer->views[VIEW_FULL];
    call_walk_start(explainer->walk);
    for (int row = 0; row < explainer->row; row++) {
        const NumberList fired = batch_list(turns, COLUMN_FIRED, row);
        call_walk_enter(explainer->walk, batch_text(turns, COLUMN_SPEAKER, row));
        call_walk_note(explainer->walk, fired.items, fired.count);
    }
    const Str speaker = batch_text(turns, COLUMN_SPEAKER, explainer->row);
    explainer->original = batch_text(turns, COLUMN_TEXT, explainer->row);
    explainer->learnt = listener_enter(explainer->listener, speaker);
    text_set(&explainer->text, explainer->original);
    call_walk_enter(explainer->walk, speaker);
    explainer->matches = (explainer->learnt ? matcher_run_turn : matcher_run_named)(
        explainer->matcher, explainer->walk, &explainer->text);
}

static void write_call(Explainer *explainer, Sheet *sheet, int turn) {
    const Batch *turns = &explainer->views[VIEW_FULL];
    for (int row = 0; row < turns->rows; row++) /* for its warning of strangers */
        listener_enter(explainer->listener, batch_text(turns, COLUMN_SPEAKER, row));
    call_sheet_write(sheet, &(LabelledCall){turns, turns, batch_first_chosen(turns, (Range){0, turns->rows}),
                                            explainer->rules, explainer->options.model});
    if (turn == NONE)
        return;
    sheet_put_number(sheet, "turn", turn);
    sheet_say(sheet, "\nturn    %d\n", turn);
}

void explainer_write(Explainer *explainer, Sheet *sheet, const Batch *turns, int turn) {
    const LabelOptions *options = &explainer->options;
    explainer->row = MAX(turn, 0);
    label_views(explainer, turns);
    if (batch_in_call(turns, 0) ||
        (label_options_predict_reasons(options) && !label_options_predict_intents(options)))
        write_call(explainer, sheet, turn);
    else if (options->model != NULL && model_has_context(options->model))
        label_options_notice(options, STR("the model learnt from whole calls; give it one like \"agent: "
                                          "which day? // customer: Friday\""));
    if (turn == NONE)
        return;
    match_turn(explainer);
    write_answer(explainer, sheet);
    write_views(explainer, sheet);
    write_rules(explainer, sheet, COLUMN_CONSTRAINTS, "Constraints that changed the answer");
    write_fired(explainer, sheet);
    write_rules(explainer, sheet, COLUMN_GAVE_UP, "Rules that gave up");
    write_intents(explainer, sheet);
    weights_explain(sheet, explainer->options.model,
                    labeller_opinions(explainer->labellers[VIEW_FULL], explainer->row),
                    probabilities_of(explainer, VIEW_FULL));
    write_tokens(explainer, sheet);
}
