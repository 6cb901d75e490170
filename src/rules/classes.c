#include "rules/classes.h"

#include "rules/atoms.h"

/* Each long form may repeat the text of its class, so a class with more than this keeps just its own meaning.
 */
enum { LONG_FORM_LIMIT = 32 };
enum { FULL_WIDTH_FIRST = 0xFF01, FULL_WIDTH_LAST = 0xFF5E, FULL_WIDTH_SHIFT = FULL_WIDTH_FIRST - '!' };

/* \W less the marks, which \w includes. A class can only add sets, so this names all the others. */
static const char NOT_WORD[] =
    "\\x{203f}\\x{2040}\\x{2054}\\p{C}\\p{Z}\\p{S}\\p{Pd}\\p{Ps}\\p{Pe}\\p{Pi}\\p{Pf}\\p{Po}";

typedef struct {
    Buffer text, wide_text, members;
    StrVector long_forms; /* of members that normal text spells with several characters */
    bool only_members, only_digits, only_blanks;
} ClassParts;

/* A character, or else a set such as \d or [:alpha:]. */
typedef struct {
    int32_t code; /* NONE for a set */
    Str source;
} ClassItem;

/* Moves past what is no member: \E, an empty \Q\E, and the spaces of (?xx). */
static void skip_filler(Parser *parser) {
    for (;;) {
        if (parser_accept(parser, "\\E"))
            parser->quoting = false;
        else if (parser->quoting || !(parser_accept(parser, "\\Q\\E") ||
                                      (parser->flags.extended == 2 &&
                                       (parser_accept(parser, " ") || parser_accept(parser, "\t")))))
            return;
    }
}

/* Moves past the mark if it comes next, unquoted. */
static bool accept_mark(Parser *parser, const char *mark) {
    skip_filler(parser);
    return !parser->quoting && parser_accept(parser, mark);
}

/* The size of the [:name:] that the text starts with, or 0. */
static size_t posix_size(Str text) {
    for (size_t i = 2; str_starts_with(text, "[:") && i < text.size; i++) {
        const Str rest = str_after(text, i);
        if (str_starts_with(rest, ":]"))
            return i + 2;
        if (str_starts_with(rest, "]") || str_starts_with(rest, "[:"))
            break;
    }
    return 0;
}

static ClassItem parse_item(Parser *parser) {
    skip_filler(parser);
    parser->quoting = parser->quoting || parser_accept(parser, "\\Q");
    const size_t start = parser->position;
    const size_t posix = parser->quoting ? 0 : posix_size(parser_rest(parser));
    int32_t code = NONE;
    if (posix > 0) {
        parser->position += posix;
        parser->state->syntax->needs_properties = true;
    } else if (!parser->quoting && parser_accept(parser, "\\")) {
        const char c = parser_peek(parser);
        if (c >= '1' && c <= '7')
            code = parse_digits(parser, 8, 3);
        else if (parser_accept(parser, "b"))
            code = '\b';
        else if (c == '8' || c == '9' || c == 'g')
            code = utf8_next(parser->source, &parser->position);
        else
            code = parse_escaped_code(parser);
        if (code == NONE)
            parse_set_escape(parser);
    } else if (start < parser->source.size) {
        code = utf8_next(parser->source, &parser->position);
    }
    return (ClassItem){code, str_slice(parser->source, start, parser->position)};
}

static void add_source(ClassParts *parts, Str source) {
    buffer_append(&parts->text, source);
    buffer_append(&parts->wide_text, source);
}

static void add_item(ClassParts *parts, ClassItem item) {
    if (item.code != NONE) {
        buffer_printf(&parts->text, "\\x{%x}", (unsigned)item.code);
        buffer_printf(&parts->wide_text, "\\x{%x}", (unsigned)item.code);
        utf8_append(&parts->members, item.code);
        parts->only_digits &= item.code >= '0' && item.code <= '9';
        return;
    }
    buffer_append(&parts->text, item.source);
    buffer_append(&parts->wide_text, str_is(item.source, "\\w")   ? STR("\\w\\p{M}")
                                     : str_is(item.source, "\\W") ? STR(NOT_WORD)
                                                                  : item.source);
    parts->only_members = parts->only_blanks = false;
    parts->only_digits &= str_is(item.source, "\\d");
}

static void add_member(Parser *parser, ClassParts *parts, ClassItem item) {
    const Str normal = parser_normal_form(parser, item.code);
    const bool blank = item.code != ' ' && str_is(normal, " ") && item.source.data[0] == '\\';
    size_t position = 0;
    if (utf8_length(normal) > 1)
        VECTOR_PUSH(parts->long_forms, normal);
    else if (normal.size > 0 && !blank)
        item.code = utf8_next(normal, &position);
    parts->only_blanks &= blank;
    add_item(parts, item);
}

/* The ends keep their codes, or \x00-\xa0 would shrink to end at a space. Full-width ASCII is the
 * exception: it maps onto ASCII in order. */
static void add_range(ClassParts *parts, ClassItem low, ClassItem high) {
    if (MIN(low.code, high.code) >= FULL_WIDTH_FIRST && MAX(low.code, high.code) <= FULL_WIDTH_LAST) {
        low.code -= FULL_WIDTH_SHIFT;
        high.code -= FULL_WIDTH_SHIFT;
    }
    add_item(parts, low);
    add_source(parts, STR("-"));
    add_item(parts, high);
    parts->only_members = parts->only_blanks = false;
}

/* A hyphen right after a set is passed on as a range too, which PCRE2 refuses. */
static bool accept_range(Parser *parser, ClassItem low) {
    const Parser before = *parser;
    if ((low.code != NONE ? accept_mark(parser, "-") : parser_accept(parser, "-")) &&
        !accept_mark(parser, "]"))
        return true;
    *parser = before;
    return false;
}

static void parse_members(Parser *parser, ClassParts *parts, size_t start) {
    do {
        if (parser->position == parser->source.size)
            parser_fail(parser, start, "this [ is never closed; add ], or write \\[ to match a bracket");
        const ClassItem item = parse_item(parser);
        if (accept_range(parser, item))
            add_range(parts, item, parse_item(parser));
        else if (item.code != NONE)
            add_member(parser, parts, item);
        else
            add_item(parts, item);
    } while (!parser->state->failed && !accept_mark(parser, "]"));
}

/* The class, or one of the long forms. A look-behind has a fixed length, so there the form's last
 * character stands for it. In a repeat, a form that the class can spell by itself is left to the class,
 * since two ways to match each would take exponential time. */
static Str with_long_forms(const Parser *parser, Str class, const StrVector *forms) {
    if (forms->count == 0)
        return arena_str(parser->state->arena, class);
    const char next = parser_peek(parser);
    Buffer source = {0};
    buffer_printf(&source, "(?:%.*s|", STR_ARGS(class));
    const char *opening = parser->flags.behind ? ".(?<=" : "(?:";
    for (size_t i = 0; i < forms->count; i++, opening = "|") {
        buffer_append(&source, str_from(opening));
        for (size_t position = 0; position < forms->items[i].size;)
            buffer_printf(&source, "\\x{%x}", (unsigned)utf8_next(forms->items[i], &position));
        if (next == '*' || next == '+' || next == '{')
            buffer_printf(&source, "(?<!%.*s{%d})", STR_ARGS(class), utf8_length(forms->items[i]));
    }
    const Str result = arena_printf(parser->state->arena, "%s))", buffer_terminated(&source));
    VECTOR_FREE(source);
    return result;
}

Node *parse_class(Parser *parser) {
    const size_t start = parser->position++;
    const bool negated = accept_mark(parser, "^");
    ClassParts parts = {.only_members = !negated, .only_digits = !negated, .only_blanks = !negated};
    add_source(&parts, negated ? STR("[^") : STR("["));
    parse_members(parser, &parts, start);
    add_source(&parts, STR("]"));
    if (negated || parts.long_forms.count > LONG_FORM_LIMIT)
        parts.long_forms.count = 0;

    Node *node = parser_node(parser, NODE_CLASS, start);
    node->text = with_long_forms(parser, buffer_str(&parts.text), &parts.long_forms);
    node->wide_text = with_long_forms(parser, buffer_str(&parts.wide_text), &parts.long_forms);
    if (parts.only_members && parts.long_forms.count == 0)
        node->members = arena_str(parser->state->arena, buffer_str(&parts.members));
    node->digits_only = parts.only_digits;
    if (parts.only_blanks) {
        node->stand_in = parser_node(parser, NODE_LITERAL, start);
        node->stand_in->code = ' ';
    }
    VECTOR_FREE(parts.text);
    VECTOR_FREE(parts.wide_text);
    VECTOR_FREE(parts.members);
    VECTOR_FREE(parts.long_forms);
    return parser->state->failed ? NULL : node;
}
