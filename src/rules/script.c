#include "rules/script.h"

#include <math.h>

#include "rules/calls.h"

#define SEPARATOR " // "

/* Where the @ of `speaker@12` is, or head.size. That of an e-mail address is none. */
static size_t find_times(Str head) {
    for (size_t i = head.size; i > 1; i--)
        if (head.data[i - 2] == '@' && ascii_is_digit(head.data[i - 1]))
            return i - 2;
    return head.size;
}

static bool parse_times(ScriptTurn *turn, Str times) {
    const size_t dash = str_find(times, '-');
    if (!str_to_number(str_trim(str_slice(times, 0, dash)), &turn->start))
        return false;
    return dash == times.size ||
           (str_to_number(str_trim(str_after(times, dash + 1)), &turn->end) && turn->end >= turn->start);
}

static bool is_named(const RuleSet *rules, Str speaker) {
    Text scratch = {0};
    const bool named = ruleset_find_party(rules, speaker, &scratch) != NONE;
    text_free(&scratch);
    return named;
}

static bool add_turn(Script *script, Str written, const RuleSet *rules, Error *error) {
    VECTOR_PUSH(script->turns, (ScriptTurn){STR(""), written, NAN, NAN});
    const size_t colon = str_find(written, ':');
    if (colon == written.size)
        return true;
    const Str head = str_trim(str_slice(written, 0, colon));
    const size_t at = find_times(head);
    const Str name = str_trim(str_slice(head, 0, at));
    const bool spaced = colon + 1 == written.size || ascii_is_space(written.data[colon + 1]);
    const bool quoted = name.size > 1 && str_starts_with(name, "\"") && str_ends_with(name, "\"");
    if (!(spaced && (quoted || str_find(name, ' ') == name.size)) && !is_named(rules, name))
        return true;

    ScriptTurn *turn = &VECTOR_LAST(script->turns);
    turn->speaker = quoted ? str_slice(name, 1, name.size - 1) : name;
    turn->text = str_trim(str_after(written, colon + 1));
    if (at == head.size || (spaced && parse_times(turn, str_after(head, at + 1))))
        return true;
    script->fault = head.data + at;
    return FAIL(error, "a turn's time is its start in seconds, and perhaps its end, which is no earlier; "
                       "write it like `agent@12: hello` or `agent@12-15.5: hello`");
}

bool script_parse(Script *script, Str line, const RuleSet *rules, Error *error) {
    script->turns.count = 0;
    for (size_t end; (end = str_search(line, SEPARATOR)) < line.size;) {
        if (!add_turn(script, str_trim(str_slice(line, 0, end)), rules, error))
            return false;
        line = str_after(line, end + strlen(SEPARATOR) - 1); /* the space may start the next separator */
    }
    return add_turn(script, str_trim(line), rules, error);
}

void script_free(Script *script) {
    VECTOR_FREE(script->turns);
}
