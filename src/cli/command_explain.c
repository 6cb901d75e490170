#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/command.h"
#include "cli/labelling.h"
#include "cli/options.h"
#include "cli/output.h"
#include "inspect/call_finder.h"
#include "inspect/call_sheet.h"
#include "inspect/explain.h"

static const Option TEXT = {"text", 0, "TEXT", OPTION_LIST,
                            "an utterance, or turns joined by ` // `; with --call, the files to look in. "
                            "Without any, each line of standard input"};
static const Option CALL = {"call", 0, "ID", 0,
                            "show this call of the inputs; of a result alone, as it was labelled"};
static const Option TURN = {"turn", 0, "N", 0,
                            "the turn to explain, from 0 (default: the last of a text; none with --call)"};
static const Option INTENTS = {"top", 0, "N", 0, "the number of intents and reasons to show (default 5)"};

enum { TEXT_LIMIT = 64 << 10 };

typedef struct {
    Explainer *explainer;
    const LabelOptions *options;
    Sheet sheet;  /* an empty one */
    int64_t turn; /* or NONE */
} ExplainJob;

static bool explain_turns(const ExplainJob *job, Batch *turns, int usual_turn, Error *error) {
    if (job->turn >= turns->rows)
        return FAIL_USAGE(error, "--turn counts from 0, and this call's last turn is %d", turns->rows - 1);
    Sheet sheet = job->sheet;
    if (job->turn != NONE)
        batch_set_integer(turns, COLUMN_CONTEXT, (int)job->turn, false);
    explainer_write(job->explainer, &sheet, turns, job->turn != NONE ? (int)job->turn : usual_turn);
    const bool ok = print_output(sheet_finish(&sheet), error);
    sheet_free(&sheet);
    return ok;
}

/* To other rules and models, ` // ` is text like any other. */
static bool knows_calls(const LabelOptions *options) {
    const RuleSet *rules = options->rules;
    const Model *model = options->model;
    return dict_count(&rules->speakers) + dict_count(&rules->cues) + dict_count(&rules->flags) +
                   dict_count(&rules->fillers) >
               0 ||
           (model != NULL && (model_has_context(model) ||
                              dict_count(&model->speakers) + dict_count(&model->reasons.names) > 0));
}

static bool explain(const ExplainJob *job, Str text, Error *error) {
    if (text.size > TEXT_LIMIT)
        return FAIL(error, "explain takes a text of at most %d bytes; give a part of this one", TEXT_LIMIT);
    Buffer repaired = {0};
    utf8_repair(&repaired, text);
    Batch turns = {0};
    const bool may_be_call = job->turn != NONE || knows_calls(job->options);
    if (!may_be_call)
        batch_set_text(&turns, COLUMN_TEXT, batch_add_row(&turns), buffer_str(&repaired));
    const bool ok = (!may_be_call || call_from_line(&turns, buffer_str(&repaired), job->options, error)) &&
                    explain_turns(job, &turns, turns.rows - 1, error);
    batch_free(&turns);
    VECTOR_FREE(repaired);
    return ok;
}

static bool explain_words(const ExplainJob *job, const StrVector *words, Error *error) {
    Buffer text = {0};
    for (size_t i = 0; i < words->count; i++)
        buffer_printf(&text, "%s%s", i > 0 ? " " : "", words->items[i].data);
    const bool ok = explain(job, buffer_str(&text), error);
    VECTOR_FREE(text);
    return ok;
}

static void prompt(const char *text) {
    if (isatty(STDIN_FILENO))
        fputs(text, stderr);
}

/* It keeps one byte past the limit, so that a long line is refused without being held. */
static bool read_line(Buffer *line) {
    int c = EOF;
    prompt("> ");
    line->count = 0;
    while (line->count <= TEXT_LIMIT && (c = getchar()) != EOF && c != '\n')
        buffer_push(line, (char)c);
    line->count -= c == '\n' && str_ends_with(buffer_str(line), "\r");
    return c != EOF || line->count > 0;
}

static bool explain_lines(const ExplainJob *job, Error *error) {
    Buffer line = {0};
    bool ok = true;
    prompt("Type an utterance and press Enter. Ctrl-D ends.\n");
    while (ok && read_line(&line))
        ok = (line.count <= TEXT_LIMIT && str_trim(buffer_str(&line)).size == 0) ||
             (explain(job, buffer_str(&line), error) && (job->sheet.json || print_output(STR("\n"), error)));
    prompt("\n");
    VECTOR_FREE(line);
    return ok && (!ferror(stdin) || FAIL_FILE(error, "read", "standard input"));
}

static bool explain_call(const ExplainJob *job, const Arguments *arguments, Error *error) {
    Batch turns = {0};
    ReadOptions read;
    bool ok = options_read(arguments, &read, error);
    options_know_parties(&read, job->options->rules);
    ok = ok && call_find_in_inputs(&turns, str_from(arguments_text(arguments, &CALL)),
                                   arguments_list(arguments, &TEXT), &read, error);
    if (turns.rows > 0 && (ok || error->status == STATUS_PARTIAL))
        ok = explain_turns(job, &turns, batch_in_call(&turns, 0) ? NONE : 0, error) && ok;
    batch_free(&turns);
    return ok;
}

/* The rows name rules by their numbers, so the rules that the result carries must be all of those. */
static bool show_stored_call(Sheet *sheet, Result *result, const Batch *turns, int call, Error *error) {
    const ResultHeader *header = &result->header;
    RuleSet *rules =
        ruleset_restore(&(RuleFiles){header->rule_file_names, header->rule_file_contents}, error);
    bool ok = rules != NULL &&
              (rules->rules.count == result_names(header, NAMES_RULES)->count ||
               FAIL(error, "the result's rules are not those that it lists; give --rules or --model"));
    if (ok) {
        call_sheet_write(sheet, &(LabelledCall){turns, &result->calls, call, rules, NULL});
        ok = print_output(sheet_finish(sheet), error);
    }
    ruleset_destroy(rules);
    return ok;
}

static bool show_from_results(ExplainJob *job, const Arguments *arguments, Error *error) {
    const StrVector *paths = arguments_list(arguments, &TEXT);
    const Str name = str_from(arguments_text(arguments, &CALL));
    bool ok = job->turn == NONE ||
              FAIL_USAGE(error, "--turn labels the call again, so it needs --model, --rules or both");
    bool found = false;
    for (size_t i = 0; ok && !found && i < paths->count; i++) {
        Result *result = result_open(paths->items[i].data, error);
        if (result == NULL)
            return FAIL_WITHIN(error, "without --model or --rules, --call needs a result: ");
        Batch turns = {0};
        int call = 0;
        ok = call_find_in_result(&turns, name, result, &call, error);
        found = turns.rows > 0;
        ok = ok && (!found || show_stored_call(&job->sheet, result, &turns, call, error));
        batch_free(&turns);
        result_close(result);
    }
    sheet_free(&job->sheet);
    return ok &&
           (found || FAIL(error, "there is no call \"%.*s\"; `retag export --calls` lists a result's calls",
                          STR_BRIEF(name)));
}

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    (void)par;
    const StrVector *words = arguments_list(arguments, &TEXT);
    const bool of_call = arguments_have(arguments, &CALL);
    Labelling labelling = {0};
    ExplainJob job = {.options = &labelling.options, .turn = NONE};
    int64_t top = 5;
    if (!options_sheet(arguments, &job.sheet, error) ||
        !arguments_integer(arguments, &INTENTS, 0, INT32_MAX, &top, error) ||
        !arguments_integer(arguments, &TURN, 0, INT32_MAX, &job.turn, error))
        return false;
    job.sheet.top = (size_t)top;
    if (of_call && words->count == 0)
        return FAIL_USAGE(error,
                          "--call needs the files to look in, as in `retag explain --call c1 labels.h5`");
    if (of_call && !arguments_have(arguments, &OPTION_MODEL) && !arguments_have(arguments, &OPTION_RULES))
        return show_from_results(&job, arguments, error);
    bool ok = labelling_load(&labelling, arguments, error);
    if (ok) {
        job.explainer = explainer_create(&labelling.options, labelling.rules);
        ok = of_call            ? explain_call(&job, arguments, error)
             : words->count > 0 ? explain_words(&job, words, error)
                                : explain_lines(&job, error);
        explainer_destroy(job.explainer);
    }
    labelling_free(&labelling);
    return ok;
}

const Command COMMAND_EXPLAIN = {
    .signature = {"explain", &TEXT,
                  OPTIONS(LABEL_OPTIONS, &CALL, &TURN, READ_OPTIONS, &INTENTS, &OPTION_JSON)},
    .summary = "Show why a text gets its labels, or a call its reason and flags",
    .example = "retag explain --model model.h5 \"I'd like to pay on Friday\"",
    .run = run,
};
