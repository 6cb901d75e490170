/* Parses the structure of a pattern: choices, sequences, quantifiers, groups and calls.
 * It checks only what it must understand; PCRE2 judges the rest. */
#include "rules/syntax.h"

#include "rules/atoms.h"
#include "rules/blanks.h"
#include "rules/classes.h"
#include "rules/groups.h"
#include "rules/modifiers.h"

enum { DEPTH_LIMIT = 200 };

static Node *parse_choice(Parser *parser, bool reset_numbers);

static Node *parse_body(Parser *parser, Node *node, Flags flags, bool reset_numbers, size_t start) {
    const Flags outer = parser->flags;
    parser->flags = flags;
    node->child = parse_choice(parser, reset_numbers);
    parser->flags = outer;
    if (!parser_accept(parser, ")"))
        parser_fail(parser, start, "this ( is never closed; add ), or write \\( to match a parenthesis");
    return node;
}

static Node *capturing(Node *node, Reference reference) {
    node->text = STR("(");
    node->captures = true;
    node->reference = reference;
    return node;
}

static Node *parse_capture(Parser *parser, Str name, size_t start) {
    Node *node =
        capturing(parser_group(parser, NULL, start), (Reference){parser->scope, ++parser->groups, name});
    return parse_body(parser, node, parser->flags, false, start);
}

static Node *parse_named_capture(Parser *parser, char end, size_t start) {
    Str name;
    if (!parser_until(parser, end, &name))
        return NULL;
    bool valid = name.size > 0 && str_trim(name).size == name.size;
    for (size_t i = 0; i < name.size; i++)
        valid &= strchr("()[]\\<|*?", name.data[i]) == NULL;
    if (!valid)
        parser_fail(parser, start, "\"%.*s\" cannot name a group; write it like (?<city>...)",
                    STR_BRIEF(name));
    return parse_capture(parser, name, start);
}

static Node *parse_scope(Parser *parser) {
    Node *choice = parse_choice(parser, false);
    if (parser->position < parser->source.size)
        parser_fail(parser, parser->position,
                    "this ) closes nothing; remove it, or write \\) to match a parenthesis");
    return choice;
}

/* (?R) calls a group around its scope, and so leaves out whatever is put around that. */
static Node *callable(Parser *parser, Node *choice) {
    return parser->recurses ? capturing(parser_group(parser, choice, 0), (Reference){.scope = parser->scope})
                            : choice;
}

static Node *parse_definition(Parser *caller, int definition, size_t start) {
    const Definitions *definitions = caller->state->definitions;
    Node *node = parser_group(caller, NULL, start);
    Parser parser = {.state = caller->state,
                     .source = definitions->patterns.items[definition],
                     .defining = dict_key(&definitions->names, definition),
                     .scope = ++caller->state->scopes,
                     .call_offset = node->offset,
                     .flags = caller->flags};
    parser.flags.no_capture = false;
    parser.flags.extended = 0;
    node->child = callable(&parser, parse_scope(&parser));
    return node;
}

/* (?&name): a list, a definition, or else one of the pattern's own groups or a built-in definition. */
static Node *parse_call(Parser *parser, size_t start) {
    static const char *const FLAGS[2][2] = {{"i-U", "iU"}, {"-iU", "U-i"}};
    const Definitions *definitions = parser->state->definitions;
    Str name;
    if (!parser_until(parser, ')', &name))
        return NULL;
    const int list = lists_find(definitions->lists, name);
    const int definition = str_equal(name, parser->defining) ? NONE : dict_find(&definitions->names, name);
    Node *node = list != NONE         ? parser_node(parser, NODE_LIST, start)
                 : definition != NONE ? parse_definition(parser, definition, start)
                                      : parser_reference(parser, NODE_CALL, name, start);
    if (node->kind == NODE_CALL)
        value_type_find(name, &node->type);
    node->list = list;
    node->captures = list != NONE;
    node->match_case = parser->flags.match_case;
    node->flags = str_from(FLAGS[parser->flags.match_case][parser->flags.ungreedy]);
    return node;
}

/* After "(?(". An assertion as the condition is simply the first thing in the body. */
static Node *parse_condition(Parser *parser, size_t start) {
    Node *node = NULL;
    Str test;
    if (parser_peek(parser) == '?' || parser_peek(parser) == '*') {
        parser->position--;
        node = parser_node(parser, NODE_CONDITION, start);
        node->text = STR("(?");
    } else if (!parser_until(parser, ')', &test)) {
        return NULL;
    } else if (str_is(test, "DEFINE") || str_starts_with(test, "VERSION=") ||
               str_starts_with(test, "VERSION>")) {
        node = parser_node(parser, NODE_CONDITION, start);
        node->text = str_slice(parser->source, start, parser->position);
    } else {
        const bool quoted = test.size > 2 && (test.data[0] == '<' || test.data[0] == '\'');
        node = parser_reference(parser, NODE_CONDITION, quoted ? str_slice(test, 1, test.size - 1) : test,
                                start);
    }
    return parse_body(parser, node, parser->flags, false, start);
}

/* After "(?": flags, then ) or a body. Those that only steer parsing are not passed on. */
static Node *parse_flags(Parser *parser, size_t start) {
    Flags flags = parser->flags;
    Buffer kept = {0};
    bool on = true;
    bool doubled_x = false;
    for (char c = parser_peek(parser); c != '\0' && strchr("^-imsxnJU", c) != NULL; c = parser_peek(parser)) {
        on &= c != '-';
        doubled_x |= str_starts_with(parser_rest(parser), "xx");
        if (c == '^')
            flags = (Flags){.match_case = true, .ungreedy = flags.ungreedy, .behind = flags.behind};
        else if (c == 'i')
            flags.match_case = !on;
        else if (c == 'n')
            flags.no_capture = on;
        else if (c == 'U')
            flags.ungreedy = on;
        else if (c == 'x')
            flags.extended = on ? 1 + doubled_x : 0;
        if (strchr("xnJ", c) == NULL)
            buffer_push(&kept, c);
        parser->position++;
    }
    const bool has_body = parser_accept(parser, ":");
    if (!has_body && !parser_accept(parser, ")"))
        parser_fail(parser, start,
                    "unknown kind of group after (?; the usual ones are (?:...), (?<label>...) and (?&list)");
    Node *node = parser_node(parser, has_body ? NODE_GROUP : NODE_MARKER, start);
    node->text = node->wide_text =
        arena_printf(parser->state->arena, "(?%s%c", buffer_terminated(&kept), has_body ? ':' : ')');
    VECTOR_FREE(kept);
    if (has_body)
        return parse_body(parser, node, flags, false, start);
    parser->flags = flags;
    return node;
}

/* After "(*": a verb such as (*SKIP), or a group spelt in words such as (*atomic:...). The latter
 * counts as a condition, of which nothing is assumed. */
static Node *parse_verb(Parser *parser, size_t start) {
    const bool is_group = parser_peek(parser) >= 'a' && parser_peek(parser) <= 'z';
    Str name;
    if (!parser_until(parser, is_group ? ':' : ')', &name))
        return NULL;
    Node *node = parser_node(parser, is_group ? NODE_CONDITION : NODE_MARKER, start);
    node->text = node->wide_text = str_slice(parser->source, start, parser->position);
    parser->state->syntax->needs_properties |= !is_group;
    parser->state->syntax->accepts_early |= str_starts_with(name, "ACCEPT");
    return is_group ? parse_body(parser, node, parser->flags, false, start) : node;
}

/* NULL if no assertion opens here. */
static Node *parse_assertion(Parser *parser) {
    static const struct {
        const char *openings[3];
        bool negated, behind;
    } ASSERTIONS[] = {
        {{"(?=", "(*pla:", "(*positive_lookahead:"}, false, false},
        {{"(?!", "(*nla:", "(*negative_lookahead:"}, true, false},
        {{"(?*", "(*napla:", "(*non_atomic_positive_lookahead:"}, false, false},
        {{"(?<=", "(*plb:", "(*positive_lookbehind:"}, false, true},
        {{"(?<!", "(*nlb:", "(*negative_lookbehind:"}, true, true},
        {{"(?<*", "(*naplb:", "(*non_atomic_positive_lookbehind:"}, false, true},
    };
    const size_t start = parser->position;
    for (size_t i = 0; i < COUNT_OF(ASSERTIONS); i++)
        for (size_t o = 0; o < COUNT_OF(ASSERTIONS[i].openings); o++)
            if (parser_accept(parser, ASSERTIONS[i].openings[o])) {
                Node *node = parser_node(parser, NODE_LOOK, start);
                Flags flags = parser->flags;
                node->text = str_from(ASSERTIONS[i].openings[o]);
                node->negated = ASSERTIONS[i].negated;
                flags.behind = ASSERTIONS[i].behind;
                return parse_body(parser, node, flags, false, start);
            }
    return NULL;
}

static Node *parse_group(Parser *parser) {
    const size_t start = parser->position;
    Node *node = parse_assertion(parser);
    if (node != NULL)
        return node;
    if (parser_accept(parser, "(?>") || parser_accept(parser, "(?|")) {
        node = parser_group(parser, NULL, start);
        node->text = str_slice(parser->source, start, parser->position);
        return parse_body(parser, node, parser->flags, str_is(node->text, "(?|"), start);
    }
    if (parser_accept(parser, "(?C"))
        return parse_callout(parser, start);
    Str target;
    if (parser_accept(parser, "(?<") || parser_accept(parser, "(?P<"))
        return parse_named_capture(parser, '>', start);
    if (parser_accept(parser, "(?'"))
        return parse_named_capture(parser, '\'', start);
    if (parser_accept(parser, "(?&") || parser_accept(parser, "(?P>"))
        return parse_call(parser, start);
    if (parser_accept(parser, "(?P="))
        return parser_until(parser, ')', &target) ? parser_reference(parser, NODE_BACKREF, target, start)
                                                  : NULL;
    if (parser_accept(parser, "(?R)"))
        return parser_reference(parser, NODE_CALL, STR("0"), start);
    if (parser_accept(parser, "(?("))
        return parse_condition(parser, start);
    if (parser_accept(parser, "(*"))
        return parse_verb(parser, start);
    if (parser_accept(parser, "(?")) {
        const Str rest = parser_rest(parser);
        const size_t sign = str_starts_with(rest, "-") || str_starts_with(rest, "+");
        if (rest.size > sign && ascii_is_digit(rest.data[sign]))
            return parser_until(parser, ')', &target) ? parser_reference(parser, NODE_CALL, target, start)
                                                      : NULL;
        return parse_flags(parser, start);
    }
    parser->position++;
    if (!parser->flags.no_capture)
        return parse_capture(parser, STR(""), start);
    return parse_body(parser, parser_group(parser, NULL, start), parser->flags, false, start);
}

static Node *parse_atom(Parser *parser) {
    const size_t start = parser->position;
    const char c = parser_peek(parser);
    int least = 0;
    int most = 0;
    if (parse_quantifier(parser, &least, &most)) {
        parser_fail(parser, start, "this %c has nothing to repeat; write \\%c to match the character", c, c);
        return NULL;
    }
    if (parser->quoting || c == '\0' || strchr("([\\.^$", c) == NULL)
        return parse_literal(parser);
    if (c == '(')
        return parse_group(parser);
    if (c == '[')
        return parse_class(parser);
    if (c == '\\')
        return parse_escape(parser);
    Node *node = parser_node(parser, c == '.' ? NODE_CLASS : NODE_MARKER, start);
    node->text = node->wide_text = str_slice(parser->source, start, ++parser->position);
    return node;
}

static Node *parse_repeat(Parser *parser) {
    Node *atom = parse_atom(parser);
    parse_trivia(parser);
    const size_t start = parser->position;
    int least = 0;
    int most = 0;
    if (parser->state->failed || (atom->kind == NODE_MARKER && atom->text.size == 0) ||
        !parse_quantifier(parser, &least, &most))
        return atom;
    parse_trivia(parser);
    const char *mode = parser->quoting              ? ""
                       : parser_accept(parser, "?") ? "?"
                       : parser_accept(parser, "+") ? "+"
                                                    : "";
    Node *node = parser_node(parser, NODE_REPEAT, start);
    node->child = atom;
    node->least = least;
    node->most = most;
    node->text = most == UNBOUNDED ? arena_printf(parser->state->arena, "{%d,}%s", least, mode)
                                   : arena_printf(parser->state->arena, "{%d,%d}%s", least, most, mode);
    return node;
}

static Node *parse_sequence(Parser *parser) {
    Node *sequence = parser_node(parser, NODE_SEQUENCE, parser->position);
    Node **tail = &sequence->child;
    for (parse_trivia(parser); parser->position < parser->source.size; parse_trivia(parser)) {
        if (parser->state->failed ||
            (!parser->quoting && (parser_peek(parser) == '|' || parser_peek(parser) == ')')))
            break;
        *tail = parse_repeat(parser);
        if (*tail != NULL)
            tail = &(*tail)->next;
    }
    return sequence;
}

/* With `reset_numbers`, as in (?|...), every branch numbers its groups from the same start. */
static Node *parse_choice(Parser *parser, bool reset_numbers) {
    Node *choice = parser_node(parser, NODE_CHOICE, parser->position);
    if (++parser->state->depth > DEPTH_LIMIT)
        parser_fail(parser, parser->position,
                    "groups and definitions are nested more than %d deep; simplify the pattern", DEPTH_LIMIT);
    const int groups_before = parser->groups;
    int groups_after = groups_before;
    Node **tail = &choice->child;
    do {
        parser->groups = reset_numbers ? groups_before : parser->groups;
        *tail = parse_sequence(parser);
        tail = &(*tail)->next;
        groups_after = MAX(groups_after, parser->groups);
    } while (!parser->state->failed && parser_accept(parser, "|"));
    parser->groups = groups_after;
    parser->state->depth--;
    return choice;
}

bool syntax_parse(Syntax *syntax, Str pattern, const Definitions *definitions, Arena *arena, Error *error) {
    ParseState state = {.syntax = syntax, .definitions = definitions, .arena = arena, .error = error};
    Parser parser = {.state = &state, .source = pattern, .call_offset = NONE};
    *syntax = (Syntax){.settings = parse_settings(&parser)};
    Node *choice = parse_scope(&parser);
    syntax->root = callable(&parser, choice);
    if (!state.failed) {
        blanks_settle(choice);
        groups_resolve(&parser);
    }
    return !state.failed;
}
