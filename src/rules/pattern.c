/* Writes a syntax tree out as PCRE2 source, and compiles it. */
#include "rules/pattern.h"

enum { WEIGHT_LIMIT = 1000, WORDWISE_TOKENS = 6 };

typedef struct {
    Syntax *syntax;
    const Definitions *definitions;
    Program *program;
    bool wide;
    bool has_callouts;
    IntVector offsets; /* for each byte of the source, the place in the rule that it came from */
    VECTOR(const Node *) subroutines;
    Error *error;
} PatternWriter;

/* Entries were found before matching. The pattern tries runs of characters, the longest first,
 * and a callout accepts those that are entries. On ASCII text, only runs of whole words need be tried. PCRE2
 * copies a group for each round of a repeat, so long entries still go character by character. */
static void write_list(PatternWriter *writer, const Node *node) {
    const ListShape shape = lists_shape(writer->definitions->lists, node->list);
    const int longest = MAX(shape.longest, 1);
    Buffer *source = &writer->program->source;
    buffer_printf(source, "(?s-U:%s(?C{%c%d})", writer->wide || shape.open_start ? "" : "\\b(?=\\w)",
                  CALLOUT_LIST_START, node->list);
    if (writer->wide)
        buffer_printf(source, "(.{1,%d})", longest);
    else if (shape.open_end || shape.most_tokens > WORDWISE_TOKENS)
        buffer_printf(source, "(.{1,%d})(?!(?<=\\w)\\w)", longest);
    else
        buffer_printf(source, "((?:\\W{0,%d}+\\w{1,%d}+){1,%d})", longest, longest,
                      MAX(shape.most_tokens, 1));
    buffer_printf(source, "(?C{%c%d}))", node->match_case ? CALLOUT_LIST_END_CASED : CALLOUT_LIST_END,
                  node->list);
    writer->has_callouts = true;
}

/* Likewise. No token starts or ends between two letters or digits of ASCII, but for a clitic. */
static void write_phrase(PatternWriter *writer, const Node *node) {
    static const char EDGE[] = "(?!(?<=[a-z0-9])[a-z0-9])";
    buffer_printf(&writer->program->source, "(?si-U:(?=[^ ])%s(?C{%c%d})(.{1,%d})(?<! )%s(?C{%c%d}))", EDGE,
                  CALLOUT_PHRASE_START, (int)node->type, PHRASE_LENGTH_LIMIT, EDGE, CALLOUT_PHRASE_END,
                  (int)node->type);
    writer->has_callouts = true;
}

static void write_leaf(PatternWriter *writer, const Node *node) {
    Buffer *source = &writer->program->source;
    if (node->kind == NODE_LIST) {
        write_list(writer, node);
    } else if (node->kind == NODE_PHRASE) {
        write_phrase(writer, node);
    } else if (node->kind == NODE_LITERAL && node->code < 0x80 && ascii_is_letter((char)node->code)) {
        buffer_push(source, (char)node->code);
    } else if (node->kind == NODE_LITERAL) {
        buffer_printf(source, "\\x{%x}", (unsigned)node->code);
    } else if (node->kind == NODE_BOUNDARY && writer->wide) {
        /* Without the empty group, PCRE2 would take \b.* to match only at the start, as .* does. */
        buffer_printf(source, "(?:)(?C{%c})", node->negated ? CALLOUT_NO_BOUNDARY : CALLOUT_BOUNDARY);
        writer->has_callouts = true;
    } else {
        buffer_append(source, writer->wide ? node->wide_text : node->text);
    }
}

static void note_offsets(PatternWriter *writer, const Node *node) {
    while (writer->offsets.count < writer->program->source.count)
        VECTOR_PUSH(writer->offsets, node->offset);
}

static void note_step(PatternWriter *writer) {
    Program *program = writer->program;
    if (program->steps.count == 0 || VECTOR_LAST(program->steps) < (int)program->source.count)
        VECTOR_PUSH(program->steps, (int)program->source.count);
}

static void write_node(PatternWriter *writer, const Node *node);

static void write_in_place(PatternWriter *writer, const Node *node) {
    Buffer *source = &writer->program->source;
    const bool bracketed =
        node->kind == NODE_GROUP || node->kind == NODE_LOOK || node->kind == NODE_CONDITION;
    if (node->kind == NODE_CALL)
        note_step(writer);
    if (bracketed)
        buffer_append(source, node->text);
    else if (node->child == NULL)
        write_leaf(writer, node);
    note_offsets(writer, node);
    for (const Node *child = node->child; child != NULL; child = child->next) {
        write_node(writer, child);
        if (child->kind == NODE_REPEAT || node->kind == NODE_CHOICE)
            note_step(writer);
        if (node->kind == NODE_CHOICE && child->next != NULL)
            buffer_push(source, '|');
    }
    if (bracketed || node->kind == NODE_REPEAT)
        buffer_append(source, bracketed ? STR(")") : node->text);
    note_offsets(writer, node);
}

static void write_node(PatternWriter *writer, const Node *node) {
    if (node->subroutine == 0) {
        write_in_place(writer, node);
        return;
    }
    buffer_printf(&writer->program->source, "(?%d)", node->subroutine);
    note_offsets(writer, node);
    VECTOR_PUSH(writer->subroutines, node);
}

static void write_pattern(PatternWriter *writer) {
    Buffer *source = &writer->program->source;
    buffer_append(source, writer->syntax->settings);
    write_node(writer, writer->syntax->root);
    for (size_t i = 0; i < writer->subroutines.count; i++) {
        const Node *node = writer->subroutines.items[i];
        buffer_printf(source, "(?(DEFINE)((?%.*s)", STR_ARGS(node->flags));
        write_in_place(writer, node);
        buffer_append(source, STR("))"));
    }
}

static bool fail_compilation(PatternWriter *writer, int code, size_t offset) {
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
    PatternWriter writer = {
        .syntax = syntax, .definitions = definitions, .program = program, .wide = wide, .error = error};
    write_pattern(&writer);
    /* PCRE2_UCP decides whether [[:upper:]] ignores case, and which starts a verb such as (*COMMIT) sees.
     * A callout can fail, so a repeat before it must be able to give characters back. */
    program->options = PCRE2_CASELESS | PCRE2_DUPNAMES | PCRE2_NEVER_BACKSLASH_C | PCRE2_USE_OFFSET_LIMIT |
                       (wide ? PCRE2_UTF : 0) | (wide || syntax->needs_properties ? PCRE2_UCP : 0) |
                       (writer.has_callouts ? PCRE2_NO_AUTO_POSSESS : 0);
    const Str source = buffer_str(&program->source);
    int code = 0;
    PCRE2_SIZE offset = 0;
    program->plain.code =
        pcre2_compile((PCRE2_SPTR)source.data, source.size, program->options, &code, &offset, NULL);
    const bool ok = program->plain.code != NULL || fail_compilation(&writer, code, offset);
    VECTOR_FREE(writer.offsets);
    VECTOR_FREE(writer.subroutines);
    return ok;
}

Executable *program_metered(Program *program) {
    if (program->steps.count > 0) {
        const Str plain = buffer_str(&program->source);
        Buffer source = {0};
        size_t done = 0;
        for (size_t i = 0; i < program->steps.count; done = (size_t)program->steps.items[i++]) {
            buffer_append(&source, str_slice(plain, done, (size_t)program->steps.items[i]));
            buffer_append(&source, STR("(?C)"));
        }
        buffer_append(&source, str_after(plain, done));
        int code = 0;
        PCRE2_SIZE offset = 0;
        program->metered.code =
            pcre2_compile((PCRE2_SPTR)source.items, source.count, program->options, &code, &offset, NULL);
        program->steps.count = 0;
        VECTOR_FREE(source);
    }
    return program->metered.code != NULL ? &program->metered : NULL;
}

static void program_free(Program *program) {
    pcre2_code_free(program->plain.code);
    pcre2_code_free(program->metered.code);
    VECTOR_FREE(program->source);
    VECTOR_FREE(program->steps);
}

/* Steps follow each repeat and each choice, and a counted repeat has those of every round. */
static int weigh(const Node *node) {
    int64_t weight = 0;
    for (const Node *child = node->child; child != NULL; child = child->next)
        weight += weigh(child);
    weight += node->kind == NODE_REPEAT || node->kind == NODE_CHOICE || node->kind == NODE_CALL;
    if (node->kind == NODE_REPEAT)
        weight *= MAX(node->most == UNBOUNDED ? node->least : node->most, 1);
    return (int)MIN(weight, WEIGHT_LIMIT);
}

static bool nests_repeats(const Node *node, bool in_unbounded) {
    const int most = node->kind == NODE_REPEAT ? node->most : 1;
    bool nests = in_unbounded && most > 1;
    for (const Node *child = node->child; child != NULL && !nests; child = child->next)
        nests = nests_repeats(child, in_unbounded || most == UNBOUNDED);
    return nests;
}

Pattern *pattern_compile(Syntax *syntax, const Definitions *definitions, Error *error) {
    Pattern *pattern = NEW(Pattern);
    if (!compile_program(&pattern->wide, syntax, definitions, true, error)) {
        pattern_destroy(pattern);
        return NULL;
    }
    Error needs_unicode;
    compile_program(&pattern->narrow, syntax, definitions, false, &needs_unicode);
    pattern->moves = direct_build(syntax);
    pattern->shortcuts = shortcuts_derive(syntax);
    pattern->capture_count = (int)syntax->captures.count;
    pattern->nests_repeats = nests_repeats(syntax->root, false);
    pattern->weight = weigh(syntax->root);
    pattern->has_settings = syntax->settings.size > 0;
    return pattern;
}

void pattern_destroy(Pattern *pattern) {
    if (pattern == NULL)
        return;
    free(pattern->moves);
    program_free(&pattern->narrow);
    program_free(&pattern->wide);
    openings_free(&pattern->shortcuts.openings);
    VECTOR_FREE(pattern->groups);
    free(pattern);
}
