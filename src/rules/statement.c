#include "rules/statement.h"

static const struct {
    const char *word, *example;
    bool has_subject, has_options;
} KEYWORDS[] = {
    [STATEMENT_LIST] = {"list", "list city: boston | new york", true, false},
    [STATEMENT_DEFINE] = {"define", "define clock: \\d+ ?[ap]m", true, false},
    [STATEMENT_INTENT] = {"intent", "intent refund: money back", true, true},
    [STATEMENT_SLOT] = {"slot", "slot: order (?<order_id>\\d+)", false, true},
    [STATEMENT_SHAPE] = {"shape", "shape order_id: [a-z]\\d{5}", true, true},
    [STATEMENT_DEFAULT] = {"default", "default: other", false, false},
    [STATEMENT_YES] = {"yes", "yes: a text that the rule matches", false, false},
    [STATEMENT_NO] = {"no", "no: a text that the rule does not match", false, false},
    [STATEMENT_SPEAKER] = {"speaker", "speaker agent: advisor | spk_0", true, false},
    [STATEMENT_FILLER] = {"filler", "filler: greet | thanks", false, false},
    [STATEMENT_CUE] = {"cue", "cue apology: \\bsorry\\b", true, true},
    [STATEMENT_FLAG] = {"flag", "flag no_notice: no notice in first 3 turns", true, false},
    [STATEMENT_TYPE] = {"type", "type due: date future", true, false},
};

#define FAIL_AT(statement, place, ...) ((statement)->fault = (place).data, FAIL(error, __VA_ARGS__))

/* Takes text off `rest` up to any of the `stops`. */
static Str take_until(Str *rest, const char *stops) {
    size_t end = 0;
    while (end < rest->size && strchr(stops, rest->data[end]) == NULL)
        end++;
    const Str taken = str_trim(str_slice(*rest, 0, end));
    *rest = str_trim(str_after(*rest, end));
    return taken;
}

static bool take(Str *rest, const char *text) {
    if (!str_starts_with(*rest, text))
        return false;
    *rest = str_trim(str_after(*rest, strlen(text)));
    return true;
}

static bool parse_keyword(Statement *statement, Str *rest, Error *error) {
    const Str word = take_until(rest, " \t[:");
    for (size_t kind = 0; kind < COUNT_OF(KEYWORDS); kind++)
        if (str_is(word, KEYWORDS[kind].word)) {
            statement->kind = (StatementKind)kind;
            return true;
        }
    for (size_t kind = 0; kind < COUNT_OF(KEYWORDS); kind++)
        if (word.size > 2 && str_is_within(word, str_from(KEYWORDS[kind].word), 1 + (word.size > 4)))
            return FAIL_AT(statement, word, "unknown keyword \"%.*s\"; did you mean `%s`?", STR_BRIEF(word),
                           KEYWORDS[kind].word);
    return FAIL_AT(statement, word,
                   "unknown keyword \"%.*s\"; a line starts with list, define, intent, slot, shape, type, "
                   "default, speaker, filler, cue, flag, yes, no or #",
                   STR_BRIEF(word));
}

/* Takes text in quotes, or else up to any of the `stops`. */
static Str take_name(Str *rest, const char *stops) {
    if (!take(rest, "\""))
        return take_until(rest, stops);
    const Str name = take_until(rest, "\"");
    take(rest, "\"");
    return name;
}

static bool parse_call_option(Statement *statement, Str option, Str *rest, Error *error) {
    const bool is_speaker = str_is(option, "speaker");
    Str *value = is_speaker ? &statement->speaker : &statement->after;
    if (statement->kind == STATEMENT_SHAPE)
        return FAIL_AT(statement, option, "a shape holds in every turn; remove the option");
    if (value->size > 0)
        return FAIL_AT(statement, option, "a rule takes one [%.*s=...]; for a choice, write a line for each",
                       STR_ARGS(option));
    if (take(rest, "="))
        *value = take_name(rest, " \t,]");
    return value->size > 0 || FAIL_AT(statement, option, "the name is missing; write %s",
                                      is_speaker ? "[speaker=agent]" : "[after=asks_zip]");
}

static bool refuse_option(Statement *statement, Str option, Error *error) {
    static const char *const OPTIONS[] = {"against", "hard", "veto", "name", "speaker", "after"};
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++)
        if (str_is_within(option, str_from(OPTIONS[i]), 1 + (option.size > 4)))
            return FAIL_AT(statement, option, "unknown option \"%.*s\"; did you mean `%s`?",
                           STR_BRIEF(option), OPTIONS[i]);
    return FAIL_AT(statement, option,
                   "unknown option \"%.*s\"; the options are [against], [hard], [veto], [name=...], "
                   "[speaker=...] and [after=...]",
                   STR_BRIEF(option));
}

static bool parse_option(Statement *statement, Str *rest, Error *error) {
    const Str option = take_until(rest, " \t,=]");
    if (str_is(option, "name")) {
        if (take(rest, "="))
            statement->name = take_until(rest, " \t,]");
        return statement->name.size > 0 ||
               FAIL_AT(statement, option, "the name is missing; write [name=refund-words]");
    }
    if (str_is(option, "speaker") || str_is(option, "after"))
        return parse_call_option(statement, option, rest, error);
    const Force force = str_is(option, "against") ? FORCE_AGAINST
                        : str_is(option, "hard")  ? FORCE_HARD
                        : str_is(option, "veto")  ? FORCE_VETO
                                                  : FORCE_FOR;
    if (force == FORCE_FOR)
        return refuse_option(statement, option, error);
    if (statement->kind == STATEMENT_CUE)
        return FAIL_AT(statement, option, "a cue gives no label, so it cannot be [%.*s]; remove the option",
                       STR_ARGS(option));
    if (statement->force != FORCE_FOR && statement->force != force)
        return FAIL_AT(statement, option,
                       "a rule takes one of [against], [hard] and [veto]; remove the other");
    statement->force = force;
    if (statement->kind == STATEMENT_SHAPE)
        return FAIL_AT(statement, option, "a shape always binds; remove the option");
    return force != FORCE_AGAINST || statement->kind == STATEMENT_INTENT ||
           FAIL_AT(statement, option, "only an intent rule can be [against]; to forbid a slot, use [veto]");
}

static bool parse_options(Statement *statement, Str *rest, Error *error) {
    while (KEYWORDS[statement->kind].has_options && take(rest, "[")) {
        if (str_find(*rest, ']') == rest->size)
            return FAIL_AT(statement, *rest, "the options are never closed; add ]");
        do {
            if (!parse_option(statement, rest, error))
                return false;
            take(rest, ",");
        } while (!take(rest, "]"));
    }
    return true;
}

/* An intent or a speaker may contain spaces; in quotes, also colons and brackets. */
static Str parse_subject(StatementKind kind, Str *rest) {
    return kind == STATEMENT_INTENT || kind == STATEMENT_SPEAKER ? take_name(rest, "[:(\\|")
                                                                 : take_until(rest, " \t[:()");
}

bool statement_parse(Statement *statement, Str line, int number, Error *error) {
    *statement = (Statement){.line = line, .number = number};
    Str rest = str_trim(line);
    if (!parse_keyword(statement, &rest, error))
        return false;
    const char *example = KEYWORDS[statement->kind].example;
    if (KEYWORDS[statement->kind].has_subject) {
        statement->subject = parse_subject(statement->kind, &rest);
        if (statement->subject.size == 0)
            return FAIL_AT(statement, rest, "a name is missing; write it like `%s`", example);
    }
    if (!parse_options(statement, &rest, error))
        return false;
    statement->from_file =
        statement->kind == STATEMENT_LIST && (take(&rest, "from ") || take(&rest, "from\t"));
    if (!statement->from_file && !take(&rest, ":"))
        return FAIL_AT(statement, rest, "a colon is expected here; write it like `%s`", example);
    statement->body = rest;
    return rest.size > 0 ||
           FAIL_AT(statement, rest, "nothing follows the colon; write it like `%s`", example);
}

int statement_column(const Statement *statement, const char *place) {
    return 1 + utf8_length((Str){statement->line.data, (size_t)(place - statement->line.data)});
}
