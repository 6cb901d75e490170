/* Parses the structure of a pattern: choices, sequences, quantifiers, groups and calls.
 * It checks only what it must understand; PCRE2 judges the rest. */
#include "rules/syntax.h"

#include "rules/atoms.h"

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

static int add_capture(Parser *parser, Reference reference) {
    VECTOR_PUSH(parser->state->syntax->captures, reference);
    return (int)parser->state->syntax->captures.count;
}

static Node *parse_capture(Parser *parser, Str name, size_t start) {
    Node *node = parser_node(parser, NODE_GROUP, start);
    node->text = STR("(");
    node->capture = add_capture(parser, (Reference){parser->scope, ++parser->groups, name});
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

static Node *parse_scope(ParseState *state, Str source, int call_offset, bool match_case) {
    Parser parser = {.state = state,
                     .source = source,
                     .scope = state->scopes++,
                     .call_offset = call_offset,
                     .flags.match_case = match_case};
    Node *root = parse_choice(&parser, false);
    if (parser.position < source.size)
        parser_fail(&parser, parser.position,
                    "this ) closes nothing; remove it, or write \\) to match a parenthesis");
    return root;
}

/* (?&name): a list, a definition, or else one of the pattern's own groups. */
static Node *parse_call(Parser *parser, size_t start) {
    const Definitions *definitions = parser->state->definitions;
    Str name;
    if (!parser_until(parser, ')', &name))
        return NULL;
    const int list = lists_find(definitions->lists, name);
    const int definition = dict_find(&definitions->names, name);
    if (list == NONE && definition == NONE)
        return parser_reference(parser, NODE_CALL, name, start);
    Node *node = parser_node(parser, list != NONE ? NODE_LIST : NODE_GROUP, start);
    if (list != NONE) {
        node->list = list;
        node->match_case = parser->flags.match_case;
        node->capture = add_capture(parser, (Reference){NONE, NONE, STR("")});
    } else {
        node->text = STR("(?:");
        node->child = parse_scope(parser->state, definitions->patterns.items[definition], node->offset,
                                  parser->flags.match_case);
    }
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
    } else if (str_is(test, "DEFINE") || str_is(test, "R") || str_starts_with(test, "VERSION")) {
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
    for (char c = parser_peek(parser); c != '\0' && strchr("^-imsxnJU", c) != NULL; c = parser_peek(parser)) {
        on &= c != '-';
        if (c == '^')
            flags = (Flags){.match_case = true};
        else if (c == 'i')
            flags.match_case = !on;
        else if (c == 'n')
            flags.no_capture = on;
        else if (c == 'x')
            flags.extended = on ? 1 + (parser->source.data[parser->position - 1] == 'x') : 0;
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
    parser->state->syntax->accepts_early |= str_starts_with(name, "ACCEPT");
    return is_group ? parse_body(parser, node, parser->flags, false, start) : node;
}

static Node *parse_group(Parser *parser) {
    static const struct {
        const char *opening;
        NodeKind kind;
        bool negated;
    } PLAIN[] = {{"(?=", NODE_LOOK, false},  {"(?<=", NODE_LOOK, false}, {"(?*", NODE_LOOK, false},
                 {"(?<*", NODE_LOOK, false}, {"(?!", NODE_LOOK, true},   {"(?<!", NODE_LOOK, true},
                 {"(?>", NODE_GROUP, false}, {"(?|", NODE_GROUP, false}};
    const size_t start = parser->position;
    for (size_t i = 0; i < COUNT_OF(PLAIN); i++)
        if (parser_accept(parser, PLAIN[i].opening)) {
            const bool reset_numbers = PLAIN[i].opening[2] == '|';
            Node *node = parser_node(parser, PLAIN[i].kind, start);
            node->text = reset_numbers ? STR("(?:") : str_from(PLAIN[i].opening);
            node->negated = PLAIN[i].negated;
            return parse_body(parser, node, parser->flags, reset_numbers, start);
        }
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
    Node *node = parser_node(parser, NODE_GROUP, start);
    node->text = STR("(?:");
    return parse_body(parser, node, parser->flags, false, start);
}

/* Moves past what matches nothing: \Q and \E, comments, and the spaces of (?x). */
static void skip_trivia(Parser *parser) {
    Str comment;
    while (!parser->state->failed) {
        if (parser_accept(parser, "\\E"))
            parser->quoting = false;
        else if (parser->quoting)
            return;
        else if (parser_accept(parser, "\\Q"))
            parser->quoting = true;
        else if (parser_accept(parser, "(?#"))
            parser_until(parser, ')', &comment);
        else if (parser->flags.extended > 0 && parser_peek(parser) == '#')
            parser->position = parser->source.size;
        else if (parser->flags.extended > 0 && ascii_is_space(parser_peek(parser)))
            parser->position++;
        else
            break;
    }
}

/* {n}, {n,}, {n,m} or {,m}. Any other brace is a literal. */
static bool parse_bounds(Parser *parser, int *least, int *most) {
    const Str rest = parser_rest(parser);
    size_t end = 1;
    while (end < rest.size && (ascii_is_digit(rest.data[end]) || rest.data[end] == ','))
        end++;
    if (!str_starts_with(rest, "{") || end == rest.size || rest.data[end] != '}')
        return false;
    const Str bounds = str_slice(rest, 1, end);
    const size_t comma = str_find(bounds, ',');
    const Str upper = comma < bounds.size ? str_after(bounds, comma + 1) : bounds;
    int64_t low = 0;
    int64_t high = UNBOUNDED;
    if ((comma > 0 && !str_to_integer(str_slice(bounds, 0, comma), &low)) ||
        (upper.size > 0 ? !str_to_integer(upper, &high) : comma == 0))
        return false;
    *least = (int)MIN(low, UNBOUNDED - 1);
    *most = upper.size > 0 ? (int)MIN(high, UNBOUNDED - 1) : UNBOUNDED;
    parser->position += end + 1;
    return true;
}

static bool parse_quantifier(Parser *parser, int *least, int *most) {
    const char c = parser_peek(parser);
    if (parser->quoting || (c != '*' && c != '+' && c != '?'))
        return !parser->quoting && parse_bounds(parser, least, most);
    *least = c == '+';
    *most = c == '?' ? 1 : UNBOUNDED;
    parser->position++;
    return true;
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
    if (parser->quoting || strchr("([\\.^$", c) == NULL)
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
    skip_trivia(parser);
    const size_t start = parser->position;
    int least = 0;
    int most = 0;
    if (parser->state->failed || !parse_quantifier(parser, &least, &most))
        return atom;
    const char *mode = parser_accept(parser, "?") ? "?" : parser_accept(parser, "+") ? "+" : "";
    Node *node = parser_node(parser, NODE_REPEAT, start);
    node->child = atom;
    node->least = least;
    node->most = most;
    node->text = most == UNBOUNDED ? arena_printf(parser->state->arena, "{%d,}%s", least, mode)
                                   : arena_printf(parser->state->arena, "{%d,%d}%s", least, most, mode);
    return node;
}

static bool is_space(const Node *node) {
    return node != NULL && node->kind == NODE_LITERAL && node->code == ' ';
}

static Node *parse_sequence(Parser *parser) {
    Node *sequence = parser_node(parser, NODE_SEQUENCE, parser->position);
    Node *last = NULL;
    for (skip_trivia(parser); parser->position < parser->source.size; skip_trivia(parser)) {
        if (parser->state->failed ||
            (!parser->quoting && (parser_peek(parser) == '|' || parser_peek(parser) == ')')))
            break;
        Node *node = parse_repeat(parser);
        if (node == NULL || (is_space(last) && is_space(node)))
            continue;
        *(last != NULL ? &last->next : &sequence->child) = node;
        last = node;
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
    *syntax = (Syntax){0};
    ParseState state = {.syntax = syntax, .definitions = definitions, .arena = arena, .error = error};
    syntax->root = parse_scope(&state, pattern, NONE, false);
    return !state.failed;
}
