#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/command.h"
#include "cli/options.h"
#include "inspect/explain.h"

static const Option TEXT = {"text", 0, "TEXT", OPTION_LIST,
                            "an utterance; without one, each line of standard input"};
static const Option INTENTS = {"top", 0, "N", 0, "the number of intents to show (default 5)"};

enum { TEXT_LIMIT = 64 << 10 };

/* `sheet` is an empty one. */
static bool explain(Explainer *explainer, Sheet sheet, Str text, Error *error) {
    if (text.size > TEXT_LIMIT)
        return FAIL(error, "explain takes a text of at most %d bytes; give a part of this one", TEXT_LIMIT);
    Buffer repaired = {0};
    utf8_repair(&repaired, text);
    explainer_write(explainer, &sheet, buffer_str(&repaired));
    const bool ok = print_output(sheet_finish(&sheet), error);
    sheet_free(&sheet);
    VECTOR_FREE(repaired);
    return ok;
}

static bool explain_words(Explainer *explainer, Sheet sheet, const StrVector *words, Error *error) {
    Buffer text = {0};
    for (size_t i = 0; i < words->count; i++)
        buffer_printf(&text, "%s%s", i > 0 ? " " : "", words->items[i].data);
    const bool ok = explain(explainer, sheet, buffer_str(&text), error);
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

static bool explain_lines(Explainer *explainer, Sheet sheet, Error *error) {
    Buffer line = {0};
    bool ok = true;
    prompt("Type an utterance and press Enter. Ctrl-D ends.\n");
    while (ok && read_line(&line))
        ok = (line.count <= TEXT_LIMIT && str_trim(buffer_str(&line)).size == 0) ||
             (explain(explainer, sheet, buffer_str(&line), error) &&
              (sheet.json || print_output(STR("\n"), error)));
    prompt("\n");
    VECTOR_FREE(line);
    return ok && (!ferror(stdin) || FAIL_FILE(error, "read", "standard input"));
}

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    (void)par;
    const StrVector *words = arguments_list(arguments, &TEXT);
    Labelling labelling = {0};
    Sheet sheet;
    int64_t top = 5;
    bool ok = options_sheet(arguments, &sheet, error) &&
              arguments_integer(arguments, &INTENTS, 0, INT32_MAX, &top, error) &&
              labelling_load(&labelling, arguments, error);
    if (ok) {
        Explainer *explainer = explainer_create(&labelling.options, labelling.rules);
        sheet.top = (size_t)top;
        ok = words->count > 0 ? explain_words(explainer, sheet, words, error)
                              : explain_lines(explainer, sheet, error);
        explainer_destroy(explainer);
    }
    labelling_free(&labelling);
    return ok;
}

const Command COMMAND_EXPLAIN = {
    .signature = {"explain", &TEXT, OPTIONS(LABEL_OPTIONS, &OPTION_DAY_FIRST, &INTENTS, &OPTION_JSON)},
    .summary = "Show why a text gets its labels",
    .example = "retag explain --model model.h5 \"I'd like to pay on Friday\"",
    .run = run,
};
