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
    if (sequence->child != NULL && sequence->child->next == NULL)
        return sequence->child;
    Node *group = parser_node(parser, NODE_GROUP, start);
    group->text = STR("(?:");
    group->child = sequence;
    return group;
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

static int32_t parse_digits(Parser *parser, int base, int most) {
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

/* After a backslash: the character that the escape stands for, or NONE if it means something else. */
static int32_t parse_escaped_code(Parser *parser) {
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
    if (c == 'c' && parser_rest(parser).size > 1 && parser_rest(parser).data[1] > ' ') {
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

static Node *coded_literal(Parser *parser, int32_t code, size_t start) {
    Buffer raw = {0};
    utf8_append(&raw, code);
    Node *node = normalised_literal(parser, buffer_str(&raw), start);
    VECTOR_FREE(raw);
    return node;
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

/* Moves past the letter of an escape such as \d, and past the property of \p{Lu} or \pL. */
static void skip_class_escape(Parser *parser) {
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

    skip_class_escape(parser);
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

typedef struct {
    Buffer text, wide_text, members;
    bool only_members, only_digits;
} ClassParts;

static void add_source(ClassParts *parts, Str source) {
    buffer_append(&parts->text, source);
    buffer_append(&parts->wide_text, source);
}

static int32_t normal_code(int32_t code) {
    Buffer raw = {0};
    Buffer normal = {0};
    utf8_append(&raw, code);
    text_normalise_fragment(&normal, buffer_str(&raw));
    size_t position = 0;
    if (utf8_length(buffer_str(&normal)) == 1)
        code = utf8_next(buffer_str(&normal), &position);
    VECTOR_FREE(raw);
    VECTOR_FREE(normal);
    return code;
}

/* The ends of a range keep their codes, or \x00-\xa0 would shrink to end at a space. Full-width
 * ASCII is the exception: it maps onto ASCII in order. */
static void add_member(const Parser *parser, ClassParts *parts, int32_t code) {
    const bool in_range = VECTOR_LAST(parts->text) == '-' ||
                          (parser_peek(parser) == '-' && !str_starts_with(parser_rest(parser), "-]"));
    if (!in_range || (code >= 0xFF01 && code <= 0xFF5E))
        code = normal_code(code);
    buffer_printf(&parts->text, "\\x{%x}", (unsigned)code);
    buffer_printf(&parts->wide_text, "\\x{%x}", (unsigned)code);
    utf8_append(&parts->members, code);
    parts->only_digits &= code >= '0' && code <= '9';
}

static void parse_class_escape(Parser *parser, ClassParts *parts) {
    const size_t start = parser->position++;
    const char c = parser_peek(parser);
    const int32_t code = c >= '1' && c <= '7' ? parse_digits(parser, 8, 3) : parse_escaped_code(parser);
    if (code != NONE) {
        add_member(parser, parts, code);
        return;
    }
    skip_class_escape(parser);
    add_source(parts, str_slice(parser->source, start, parser->position));
    if (c == 'w')
        buffer_append(&parts->wide_text, STR("\\p{M}"));
    parts->only_members = false;
    parts->only_digits &= c == 'd';
}

static void parse_class_item(Parser *parser, ClassParts *parts, bool first) {
    const Str rest = parser_rest(parser);
    const size_t posix_end = str_find(rest, ']');
    if (parser_accept(parser, "\\E") || (!parser->quoting && parser_accept(parser, "\\Q"))) {
        parser->quoting = rest.data[1] == 'Q';
    } else if (!parser->quoting && rest.data[0] == '\\') {
        parse_class_escape(parser, parts);
    } else if (!parser->quoting && str_starts_with(rest, "[:") && posix_end > 2 && posix_end < rest.size &&
               rest.data[posix_end - 1] == ':') {
        add_source(parts, str_slice(rest, 0, posix_end + 1));
        parser->position += posix_end + 1;
        parts->only_members = parts->only_digits = false;
    } else if (!parser->quoting && !first && rest.data[0] == '-' && !str_starts_with(rest, "-]")) {
        /* After a range, PCRE2 reads this as a plain hyphen, which is no digit. */
        parts->only_digits &= parts->only_members;
        parts->only_members = false;
        add_source(parts, STR("-"));
        parser->position++;
    } else if (parser->quoting || parser->flags.extended < 2 || !parser_accept(parser, " ")) {
        add_member(parser, parts, utf8_next(parser->source, &parser->position));
    }
}

Node *parse_class(Parser *parser) {
    const size_t start = parser->position++;
    const bool negated = parser_accept(parser, "^");
    const size_t first = parser->position;
    ClassParts parts = {.only_members = !negated, .only_digits = !negated};
    add_source(&parts, negated ? STR("[^") : STR("["));
    while (!parser->state->failed &&
           (parser->quoting || parser->position == first || !parser_accept(parser, "]"))) {
        if (parser->position == parser->source.size)
            parser_fail(parser, start, "this [ is never closed; add ], or write \\[ to match a bracket");
        else
            parse_class_item(parser, &parts, parser->position == first);
    }
    add_source(&parts, STR("]"));

    Arena *arena = parser->state->arena;
    Node *node = parser_node(parser, NODE_CLASS, start);
    node->text = arena_str(arena, buffer_str(&parts.text));
    node->wide_text = arena_str(arena, buffer_str(&parts.wide_text));
    node->members = parts.only_members ? arena_str(arena, buffer_str(&parts.members)) : STR("");
    node->digits_only = parts.only_digits;
    VECTOR_FREE(parts.text);
    VECTOR_FREE(parts.wide_text);
    VECTOR_FREE(parts.members);
    return parser->state->failed ? NULL : node;
}
