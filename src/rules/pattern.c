/* Writes a syntax tree out as PCRE2 source, and compiles it. */
#include "rules/pattern.h"

typedef struct {
    Syntax *syntax;
    const Definitions *definitions;
    bool wide;
    bool has_callouts;
    Buffer source;
    IntVector offsets; /* for each byte of `source`, the place in the rule that it came from */
    Error *error;
} Writer;

static bool refers_to(const Reference *reference, const Reference *group) {
    return group->scope == reference->scope &&
           (reference->number != NONE ? group->number == reference->number
                                      : reference->name.size > 0 && str_equal(group->name, reference->name));
}

/* The next capture past `after` that the reference means, or 0. Several groups can share a name. */
static int next_capture(const Syntax *syntax, const Reference *reference, int after) {
    for (size_t i = (size_t)after; i < syntax->captures.count; i++)
        if (refers_to(reference, &syntax->captures.items[i]))
            return (int)i + 1;
    return 0;
}

static bool fail_unknown(Writer *writer, const Node *node) {
    const Str name = node->reference.name;
    writer->syntax->error_offset = node->offset;
    if (node->kind != NODE_CALL || node->reference.number != NONE)
        return FAIL(writer->error, "the pattern has no group \"%.*s\" to refer to", STR_BRIEF(name));
    const Dict *const known[] = {lists_names(writer->definitions->lists), &writer->definitions->names};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        const int nearest = dict_nearest(known[i], name, 2);
        if (nearest != NONE)
            return FAIL(writer->error, "unknown list or definition \"%.*s\"; did you mean \"%s\"?",
                        STR_BRIEF(name), dict_key(known[i], nearest).data);
    }
    return FAIL(writer->error,
                "unknown list or definition \"%.*s\"; add `list %.*s: ...`, or a `define` above this line",
                STR_BRIEF(name), STR_BRIEF(name));
}

static const Node *find_capture(const Node *node, int capture) {
    if (node->capture == capture)
        return node;
    for (const Node *child = node->child; child != NULL; child = child->next) {
        const Node *found = find_capture(child, capture);
        if (found != NULL)
            return found;
    }
    return NULL;
}

/* With no such list, (?<city>(?&city)) would be a group that can only call itself for ever. */
static bool recurses_at_once(const Node *group, const Node *call) {
    if (group == NULL)
        return false;
    const Node *first_branch = group->child->child;
    for (const Node *branch = first_branch; branch != NULL; branch = branch->next)
        for (const Node *item = branch->child; item != NULL; item = item->next)
            if (item == call && (item == branch->child || first_branch->next == NULL))
                return true;
    return false;
}

static bool write_reference(Writer *writer, const Node *node) {
    const Reference *reference = &node->reference;
    int capture = next_capture(writer->syntax, reference, 0);
    const bool whole_pattern = node->kind == NODE_CALL && reference->number == 0 && reference->scope == 0;
    if (!whole_pattern &&
        (capture == 0 ||
         (node->kind == NODE_CALL && recurses_at_once(find_capture(writer->syntax->root, capture), node))))
        return fail_unknown(writer, node);
    if (node->kind != NODE_BACKREF) {
        buffer_printf(&writer->source, node->kind == NODE_CALL ? "(?%d)" : "(?(%d)", capture);
        return true;
    }
    for (const char *opening = "(?:"; capture != 0; opening = "|") {
        buffer_printf(&writer->source, "%s\\g{%d}", opening, capture);
        capture = next_capture(writer->syntax, reference, capture);
    }
    buffer_push(&writer->source, ')');
    return true;
}

/* Entries were found before matching. The pattern tries runs of characters, the longest first,
 * and a callout accepts those that are entries. On ASCII text, \b spares most of the callouts. */
static void write_list(Writer *writer, const Node *node) {
    const ListShape shape = lists_shape(writer->definitions->lists, node->list);
    buffer_printf(&writer->source, "(?s-U:%s(?C{%c%d})(.{1,%d})%s(?C{%c%d}))",
                  writer->wide || shape.open_start ? "" : "\\b(?=\\w)", CALLOUT_LIST_START, node->list,
                  MAX(shape.longest, 1),
                  writer->wide     ? ""
                  : shape.open_end ? "(?!(?<=\\w)\\w)"
                                   : "\\b(?!\\w)",
                  node->match_case ? CALLOUT_LIST_END_CASED : CALLOUT_LIST_END, node->list);
    writer->has_callouts = true;
}

static void write_leaf(Writer *writer, const Node *node) {
    Buffer *source = &writer->source;
    if (node->kind == NODE_LIST) {
        write_list(writer, node);
    } else if (node->kind == NODE_LITERAL) {
        buffer_printf(source, "\\x{%x}", (unsigned)node->code);
    } else if (node->kind == NODE_BOUNDARY && writer->wide) {
        buffer_printf(source, "(?C{%c})", node->negated ? CALLOUT_NO_BOUNDARY : CALLOUT_BOUNDARY);
        writer->has_callouts = true;
    } else {
        buffer_append(source, writer->wide ? node->wide_text : node->text);
    }
}

static void note_offsets(Writer *writer, const Node *node) {
    while (writer->offsets.count < writer->source.count)
        VECTOR_PUSH(writer->offsets, node->offset);
}

static bool write_node(Writer *writer, const Node *node) {
    const bool bracketed =
        node->kind == NODE_GROUP || node->kind == NODE_LOOK || node->kind == NODE_CONDITION;
    if (node->kind == NODE_BACKREF || node->kind == NODE_CALL ||
        (node->kind == NODE_CONDITION && node->text.size == 0)) {
        if (!write_reference(writer, node))
            return false;
    } else if (bracketed) {
        buffer_append(&writer->source, node->text);
    } else if (node->child == NULL) {
        write_leaf(writer, node);
    }
    note_offsets(writer, node);
    for (const Node *child = node->child; child != NULL; child = child->next) {
        if (!write_node(writer, child))
            return false;
        if (node->kind == NODE_CHOICE && child->next != NULL)
            buffer_push(&writer->source, '|');
    }
    if (bracketed || node->kind == NODE_REPEAT)
        buffer_append(&writer->source, bracketed ? STR(")") : node->text);
    note_offsets(writer, node);
    return true;
}

static bool fail_compilation(Writer *writer, int code, size_t offset) {
    PCRE2_UCHAR message[256];
    pcre2_get_error_message(code, message, sizeof message);
    if (writer->offsets.count > 0)
        writer->syntax->error_offset = writer->offsets.items[MIN(MAX(offset, 1), writer->offsets.count) - 1];
    const char *remedy =
        code == PCRE2_ERROR_PATTERN_TOO_LARGE ? "; move long choices of words into a list" : "";
    return FAIL(writer->error, "the pattern does not compile: %s%s", (const char *)message, remedy);
}

static bool compile_program(Program *program, Syntax *syntax, const Definitions *definitions, bool wide,
                            Error *error) {
    Writer writer = {.syntax = syntax, .definitions = definitions, .wide = wide, .error = error};
    bool ok = write_node(&writer, syntax->root);
    if (ok) {
        /* A callout can fail, so a repeat before it must be able to give characters back. */
        const uint32_t options = PCRE2_CASELESS | PCRE2_NEVER_BACKSLASH_C | PCRE2_USE_OFFSET_LIMIT |
                                 (wide ? PCRE2_UTF | PCRE2_UCP : 0) |
                                 (writer.has_callouts ? PCRE2_NO_AUTO_POSSESS : 0);
        const Str source = buffer_str(&writer.source);
        int code = 0;
        PCRE2_SIZE offset = 0;
        program->code = pcre2_compile((PCRE2_SPTR)source.data, source.size, options, &code, &offset, NULL);
        ok = program->code != NULL || fail_compilation(&writer, code, offset);
    }
    VECTOR_FREE(writer.source);
    VECTOR_FREE(writer.offsets);
    return ok;
}

Pattern *pattern_compile(Syntax *syntax, const Definitions *definitions, Error *error) {
    Pattern *pattern = NEW(Pattern);
    if (!compile_program(&pattern->wide, syntax, definitions, true, error)) {
        free(pattern);
        return NULL;
    }
    Error needs_unicode;
    compile_program(&pattern->narrow, syntax, definitions, false, &needs_unicode);
    pattern->shortcuts = shortcuts_derive(syntax);
    pattern->capture_count = (int)syntax->captures.count;
    return pattern;
}

void pattern_destroy(Pattern *pattern) {
    if (pattern == NULL)
        return;
    pcre2_code_free(pattern->narrow.code);
    pcre2_code_free(pattern->wide.code);
    VECTOR_FREE(pattern->shortcuts.leading);
    VECTOR_FREE(pattern->groups);
    free(pattern);
}
