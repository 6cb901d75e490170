#include "rules/parser.h"

enum { NODE_LIMIT = 100000 };

bool parser_accept(Parser *parser, const char *text) {
    if (!str_starts_with(parser_rest(parser), text))
        return false;
    parser->position += strlen(text);
    return true;
}

static int reported_offset(const Parser *parser, size_t position) {
    return parser->call_offset != NONE ? parser->call_offset : (int)position;
}

void parser_fail(Parser *parser, size_t position, const char *format, ...) {
    ParseState *state = parser->state;
    if (state->failed)
        return;
    Buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    error_set(state->error, STATUS_FAILED, "%s", buffer_terminated(&message));
    VECTOR_FREE(message);
    state->failed = true;
    state->syntax->error_offset = reported_offset(parser, position);
}

bool parser_until(Parser *parser, char end, Str *text) {
    const Str rest = parser_rest(parser);
    *text = str_slice(rest, 0, str_find(rest, end));
    if (text->size == rest.size) {
        parser_fail(parser, parser->position, "a closing %c is missing", end);
        return false;
    }
    parser->position += text->size + 1;
    return true;
}

Node *parser_node(Parser *parser, NodeKind kind, size_t start) {
    if (++parser->state->nodes > NODE_LIMIT)
        parser_fail(parser, start,
                    "with its definitions put in, the pattern has more than %d parts; move long choices of "
                    "words into a list",
                    NODE_LIMIT);
    Node *node = ARENA_ZEROED(parser->state->arena, Node, 1);
    node->kind = kind;
    node->offset = reported_offset(parser, start);
    return node;
}

Node *parser_group(Parser *parser, Node *child, size_t start) {
    Node *node = parser_node(parser, NODE_GROUP, start);
    node->text = STR("(?:");
    node->child = child;
    return node;
}

Node *parser_reference(Parser *parser, NodeKind kind, Str target, size_t start) {
    Node *node = parser_node(parser, kind, start);
    int64_t number = 0;
    node->reference = (Reference){parser->scope, NONE, target};
    if (str_to_integer(target, &number) && number > -NODE_LIMIT && number < NODE_LIMIT) {
        const int base = target.data[0] == '-'   ? parser->groups + 1
                         : target.data[0] == '+' ? parser->groups
                                                 : 0;
        const bool possible = ascii_is_digit(target.data[0]) || (number != 0 && base + number > 0);
        node->reference.number = possible ? base + (int)number : NODE_LIMIT;
    }
    parser->recurses |= kind == NODE_CALL && node->reference.number == 0;
    return node;
}
