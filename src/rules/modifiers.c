#include "rules/modifiers.h"

#include "rules/atoms.h"

/* Moves past one of the characters that (?x) ignores. */
static bool accept_pattern_space(Parser *parser) {
    size_t next = parser->position;
    const int32_t code = next < parser->source.size ? utf8_next(parser->source, &next) : 0;
    const bool space =
        code < 0x80 ? ascii_is_space((char)code)
                    : code == 0x85 || code == 0x200E || code == 0x200F || code == 0x2028 || code == 0x2029;
    if (space)
        parser->position = next;
    return space;
}

void parse_trivia(Parser *parser) {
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
        else if (parser->flags.extended == 0 || !accept_pattern_space(parser))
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

bool parse_quantifier(Parser *parser, int *least, int *most) {
    const char c = parser_peek(parser);
    if (parser->quoting || (c != '*' && c != '+' && c != '?'))
        return !parser->quoting && parse_bounds(parser, least, most);
    *least = c == '+';
    *most = c == '?' ? 1 : UNBOUNDED;
    parser->position++;
    return true;
}

Node *parse_callout(Parser *parser, size_t start) {
    const char opener = parser_peek(parser);
    Str text;
    if (opener != '\0' && strchr("`'\"^%#${", opener) != NULL) {
        const char closer = (char)(opener == '{' ? '}' : opener);
        do /* a doubled closer is part of the text */
            parser->position++;
        while (parser_until(parser, closer, &text) && parser_peek(parser) == closer);
    } else {
        parse_digits(parser, 10, INT32_MAX);
    }
    if (!parser_accept(parser, ")"))
        parser_fail(parser, start, "this is not a callout; write it like (?C1) or (?C\"text\")");
    return parser_node(parser, NODE_MARKER, start);
}

Str parse_settings(Parser *parser) {
    static const char *const VERBS[] = {"ACCEPT", "COMMIT", "F", "MARK", "PRUNE", "SKIP", "THEN"};
    for (Str rest = parser->source; str_starts_with(rest, "(*"); rest = parser_rest(parser)) {
        const size_t end = str_find(rest, ')');
        bool setting = end < rest.size && rest.data[2] >= 'A' && rest.data[2] <= 'Z';
        for (size_t i = 0; i < COUNT_OF(VERBS); i++)
            setting &= !str_starts_with(str_after(rest, 2), VERBS[i]);
        if (!setting)
            break;
        parser->position += end + 1;
    }
    return str_slice(parser->source, 0, parser->position);
}
