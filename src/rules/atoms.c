#include "rules/atoms.h"

static Node *literal_node(Parser *parser, int32_t code, size_t start) {
    Node *node = parser_node(parser, NODE_LITERAL, start);
    node->code = code;
    return node;
}

/* One literal; or a group of them, where the normal form has none or several. */
static Node *normalised_literal(Parser *parser, Str raw, size_t start) {
    if (raw.size == 1 && raw.data[0] >= ' ' && raw.data[0] < 0x7F)
        return literal_node(parser, raw.data[0], start);
    Buffer buffer = {0};
    text_normalise_fragment(&buffer, raw);
    const Str normal = buffer_str(&buffer);
    Node *sequence = parser_node(parser, NODE_SEQUENCE, start);
    Node **tail = &sequence->child;
    for (size_t position = 0; position < normal.size; tail = &(*tail)->next)
        *tail = literal_node(parser, utf8_next(normal, &position), start);
    VECTOR_FREE(buffer);
    const bool single = sequence->child != NULL && sequence->child->next == NULL;
    return single ? sequence->child : parser_group(parser, sequence, start);
}

/* Marks, the later parts of a Hangul syllable and half-width voicing signs compose with the
 * character before them. */
static bool composes(int32_t code) {
    return unicode_class(code) == CHARACTER_MARK || (code >= 0x1161 && code <= 0x11C2) || code == 0xFF9E ||
           code == 0xFF9F;
}

Node *parse_literal(Parser *parser) {
    const size_t start = parser->position;
    utf8_next(parser->source, &parser->position);
    const size_t first_end = parser->position;
    for (size_t next = first_end; next < parser->source.size && composes(utf8_next(parser->source, &next));)
        parser->position = next;
    /* Where nothing composes, the marks are literals of their own, which a quantifier can follow. */
    const Str raw = str_slice(parser->source, start, parser->position);
    Buffer normal = {0};
    text_normalise_fragment(&normal, raw);
    if (str_equal(buffer_str(&normal), raw))
        parser->position = first_end;
    VECTOR_FREE(normal);
    return normalised_literal(parser, str_slice(parser->source, start, parser->position), start);
}

int32_t parse_digits(Parser *parser, int base, int most) {
    int32_t value = 0;
    for (; most > 0 && value <= 0x10FFFF; most--, parser->position++) {
        const char c = ascii_lower(parser_peek(parser));
        const int digit = ascii_is_digit(c) ? c - '0' : ascii_is_letter(c) ? c - 'a' + 10 : base;
        if (digit >= base)
            break;
        value = value * base + digit;
    }
    return value;
}

static int32_t parse_braced_code(Parser *parser, int base) {
    const size_t start = parser->position;
    const int32_t code = parse_digits(parser, base, INT32_MAX);
    if (parser->position > start && parser_accept(parser, "}") && code <= 0x10FFFF &&
        (code < 0xD800 || code > 0xDFFF))
        return code;
    parser_fail(parser, start, "this is not a character code; write it like \\x{20ac}");
    return 0;
}

int32_t parse_escaped_code(Parser *parser) {
    static const char LETTERS[] = "aefnrt";
    static const char CODES[] = "\a\033\f\n\r\t";
    const char c = parser_peek(parser);
    if (parser_accept(parser, "x{") || parser_accept(parser, "N{U+"))
        return parse_braced_code(parser, 16);
    if (parser_accept(parser, "o{"))
        return parse_braced_code(parser, 8);
    if (parser_accept(parser, "x"))
        return parse_digits(parser, 16, 2);
    if (c == '0')
        return parse_digits(parser, 8, 3);
    if (c == '\0') {
        parser_fail(parser, parser->position - 1, "the pattern ends in a backslash; write \\\\ to match one");
        return 0;
    }
    if (c == 'c' && parser_rest(parser).size > 1 && parser_rest(parser).data[1] >= ' ' &&
        parser_rest(parser).data[1] <= '~') {
        parser->position += 2;
        const char letter = parser->source.data[parser->position - 1];
        return (ascii_is_letter(letter) ? letter & 0x5F : letter) ^ 0x40;
    }
    const char *letter = strchr(LETTERS, c);
    if (letter != NULL) {
        parser->position++;
        return CODES[letter - LETTERS];
    }
    return ascii_is_letter(c) || ascii_is_digit(c) ? NONE : utf8_next(parser->source, &parser->position);
}

Str parser_normal_form(Parser *parser, int32_t code) {
    Buffer raw = {0};
    Buffer normal = {0};
    utf8_append(&raw, code);
    text_normalise_fragment(&normal, buffer_str(&raw));
    const Str form = arena_str(parser->state->arena, buffer_str(&normal));
    VECTOR_FREE(raw);
    VECTOR_FREE(normal);
    return form;
}

/* The escape of a blank, such as \n, keeps its code. See blanks.h. */
static Node *coded_literal(Parser *parser, int32_t code, size_t start) {
    const Str normal = parser_normal_form(parser, code);
    Node *literal = normalised_literal(parser, normal, start);
    if (code == ' ' || str_trim(normal).size > 0)
        return literal;
    Node *blank = parser_node(parser, NODE_CLASS, start);
    blank->text = blank->wide_text = arena_printf(parser->state->arena, "\\x{%x}", (unsigned)code);
    blank->stand_in = literal;
    return blank;
}

/* \1 is a back reference; \101 is octal unless there are that many groups. */
static Node *parse_numbered(Parser *parser, size_t start) {
    const char first = parser_peek(parser);
    const int32_t number = parse_digits(parser, 10, INT32_MAX);
    if (number < 10 || first >= '8' || number <= parser->groups)
        return parser_reference(parser, NODE_BACKREF, str_slice(parser->source, start + 1, parser->position),
                                start);
    parser->position = start + 1;
    return coded_literal(parser, parse_digits(parser, 8, 3), start);
}

/* After \g or \k. Only \g<...> and \g'...' call a group; the other forms repeat its text. */
static Node *parse_named(Parser *parser, bool may_call, size_t start) {
    static const char OPENERS[] = "{<'";
    static const char CLOSERS[] = "}>'";
    const char *opener = parser_peek(parser) != '\0' ? strchr(OPENERS, parser_peek(parser)) : NULL;
    if (opener == NULL) {
        parser->position += parser_peek(parser) == '-' || parser_peek(parser) == '+';
        parse_digits(parser, 10, INT32_MAX);
        return parser_reference(parser, NODE_BACKREF, str_slice(parser->source, start + 2, parser->position),
                                start);
    }
    Str target;
    parser->position++;
    if (!parser_until(parser, CLOSERS[opener - OPENERS], &target))
        return NULL;
    return parser_reference(parser, may_call && *opener != '{' ? NODE_CALL : NODE_BACKREF, target, start);
}

void parse_set_escape(Parser *parser) {
    Str property;
    const bool has_property = ascii_lower(parser_peek(parser)) == 'p';
    parser->position++;
    if (has_property && parser_accept(parser, "{"))
        parser_until(parser, '}', &property);
    else if (has_property && ascii_is_letter(parser_peek(parser)))
        parser->position++;
}

Node *parse_escape(Parser *parser) {
    const size_t start = parser->position++;
    const int32_t code = parse_escaped_code(parser);
    if (code != NONE)
        return coded_literal(parser, code, start);
    const char c = parser_peek(parser);
    if (ascii_is_digit(c))
        return parse_numbered(parser, start);
    if (parser_accept(parser, "g") || parser_accept(parser, "k"))
        return parse_named(parser, c == 'g', start);

    parse_set_escape(parser);
    const NodeKind kind = ascii_lower(c) == 'b'        ? NODE_BOUNDARY
                          : strchr("AZzGK", c) != NULL ? NODE_MARKER
                                                       : NODE_CLASS;
    Node *node = parser_node(parser, kind, start);
    node->text = node->wide_text = str_slice(parser->source, start, parser->position);
    node->negated = c == 'B';
    node->digits_only = c == 'd';
    if (c == 's')
        node->members = STR(" "); /* the only white space in normal text */
    if (ascii_lower(c) == 'w')    /* PCRE2 leaves out vowel signs and other marks */
        node->wide_text = c == 'w' ? STR("[\\w\\p{M}]") : STR("[^\\w\\p{M}]");
    return node;
}
