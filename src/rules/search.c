/* Runs compiled patterns: work limits, JIT and callouts. */
#include "rules/pattern.h"

/* PCRE2's JIT counts backtracking anew at each start position, so a longer text gets fewer steps a
 * position. The budget is in steps, not seconds: every machine gives up on the same rows. */
enum { STEPS_A_ROW = 1 << 27, STEPS_LEAST = 1000, STEPS_MOST = 1000000, STACK_BYTES = 8 << 20 };

static bool at_boundary(const Text *text, size_t position) {
    const Str normal = buffer_str(&text->normal);
    const int32_t before = utf8_before(normal, position);
    return unicode_is_boundary(before, position < normal.size ? utf8_next(normal, &position) : 0);
}

/* 0 lets the match go on, and 1 makes it backtrack. */
static int callout(pcre2_callout_block *block, void *data) {
    const Search *search = data;
    const int kind = block->callout_string[0];
    if (kind == CALLOUT_BOUNDARY || kind == CALLOUT_NO_BOUNDARY)
        return at_boundary(search->text, block->current_position) != (kind == CALLOUT_BOUNDARY);
    int list = 0;
    for (size_t i = 1; i < block->callout_string_length; i++)
        list = 10 * list + (block->callout_string[i] - '0');
    Range bytes = {(int)block->current_position, NONE};
    if (kind != CALLOUT_LIST_START)
        bytes = (Range){(int)block->offset_vector[2 * (size_t)block->capture_last], bytes.start};
    return !list_hits_contain(search->lists, list, bytes, kind == CALLOUT_LIST_END_CASED);
}

static void *allocate(size_t size, void *unused) {
    (void)unused;
    return memory_resize(NULL, size, 1);
}

static void release(void *block, void *unused) {
    (void)unused;
    free(block);
}

void search_init(Search *search, int capture_count) {
    pcre2_general_context *memory = pcre2_general_context_create(allocate, release, NULL);
    search->data = pcre2_match_data_create((uint32_t)capture_count + 1, memory);
    search->ends = pcre2_get_ovector_pointer(search->data);
    search->context = pcre2_match_context_create(memory);
    search->stack = pcre2_jit_stack_create(32 << 10, STACK_BYTES, memory);
    pcre2_general_context_free(memory);
    pcre2_jit_stack_assign(search->context, NULL, search->stack);
    pcre2_set_heap_limit(search->context, STACK_BYTES >> 10);
    pcre2_set_callout(search->context, callout, search);
}

void search_free(Search *search) {
    pcre2_match_data_free(search->data);
    pcre2_match_context_free(search->context);
    pcre2_jit_stack_free(search->stack);
}

void search_set_text(Search *search, const Text *text, const ListHits *lists) {
    const size_t steps = STEPS_A_ROW / (text->normal.count + 1);
    search->text = text;
    search->lists = lists;
    pcre2_set_match_limit(search->context, (uint32_t)MIN(MAX(steps, STEPS_LEAST), STEPS_MOST));
}

static bool has_jit(Program *program) {
    if (program->jit == JIT_UNTRIED) {
        size_t size = 0;
        pcre2_jit_compile(program->code, PCRE2_JIT_COMPLETE);
        pcre2_pattern_info(program->code, PCRE2_INFO_JITSIZE, &size);
        program->jit = size > 0 ? JIT_READY : JIT_UNAVAILABLE;
    }
    return program->jit == JIT_READY;
}

static SearchResult match_list(Search *search, const Pattern *pattern, int start) {
    const Range entry = shortcuts_longest(&pattern->shortcuts, search->lists, start);
    search->captured = pattern->capture_count + 1;
    for (size_t i = 0; i < (size_t)search->captured; i++) {
        search->ends[2 * i] = (size_t)entry.start;
        search->ends[2 * i + 1] = (size_t)entry.end;
    }
    return SEARCH_MATCH;
}

SearchResult search_run(Search *search, Pattern *pattern, size_t start) {
    Range starts;
    if (!shortcuts_narrow(&pattern->shortcuts, search->lists, (int)start, &starts))
        return SEARCH_NO_MATCH;
    if (pattern->shortcuts.only_list)
        return match_list(search, pattern, starts.start);
    Program *program =
        search->text->ascii && pattern->narrow.code != NULL ? &pattern->narrow : &pattern->wide;
    const Str normal = buffer_str(&search->text->normal);
    pcre2_set_offset_limit(search->context,
                           (size_t)starts.end < normal.size ? (size_t)starts.end : PCRE2_UNSET);
    const int result = (has_jit(program) ? pcre2_jit_match : pcre2_match)(
        program->code, (PCRE2_SPTR)normal.data, normal.size, (size_t)starts.start, PCRE2_NO_UTF_CHECK,
        search->data, search->context);
    search->captured = result;
    return result > 0 ? SEARCH_MATCH : result == PCRE2_ERROR_NOMATCH ? SEARCH_NO_MATCH : SEARCH_GAVE_UP;
}

Range search_capture(const Search *search, int capture) {
    const PCRE2_SIZE *ends = search->ends + 2 * (size_t)capture;
    if (capture >= search->captured || ends[0] == PCRE2_UNSET)
        return (Range){0, 0};
    return (Range){(int)MIN(ends[0], ends[1]), (int)ends[1]};
}
