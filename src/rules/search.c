/* Runs compiled patterns: work limits, JIT and callouts. */
#include "rules/pattern.h"

/* Budgets are in steps, not seconds: every machine gives up on the same rows.
 *
 * PCRE2 counts its steps anew at each start position, so its limit is a share of STEPS_A_ROW. That is enough
 * for nearly every search, but not for one pass of .* over a long row. A search that exceeds it is run again
 * under a meter. PCRE2 does not count what a possessive repeat scans, so the longest rows are always metered.
 */
enum { STEPS_A_ROW = 1 << 27, STEPS_MOST = 1000000 };

/* A repeated group keeps a frame for each round. Those of PCRE2's interpreter are larger than its JIT's. */
enum { STACK_FIRST = 32 << 10, STACK_LEAST = 8 << 20, STACK_A_BYTE = 256, HEAP_A_STACK_BYTE = 4 };

static bool at_boundary(const Text *text, size_t position) {
    const Str normal = buffer_str(&text->normal);
    const int32_t before = utf8_before(normal, position);
    return unicode_is_boundary(before, position < normal.size ? utf8_next(normal, &position) : 0);
}

/* 0 lets the match go on, and 1 makes it backtrack. An error ends the search. */
static int callout(pcre2_callout_block *block, void *data) {
    Search *search = data;
    if (block->callout_string == NULL)
        return meter_step(&search->meter, block->start_match, block->current_position) ? 0
                                                                                       : PCRE2_ERROR_CALLOUT;
    const int kind = block->callout_string[0];
    if (kind == CALLOUT_BOUNDARY || kind == CALLOUT_NO_BOUNDARY)
        return at_boundary(search->text, block->current_position) != (kind == CALLOUT_BOUNDARY);
    int id = 0;
    for (size_t i = 1; i < block->callout_string_length; i++)
        id = 10 * id + (block->callout_string[i] - '0');
    Range bytes = {(int)block->current_position, NONE};
    if (kind != CALLOUT_LIST_START && kind != CALLOUT_PHRASE_START)
        bytes = (Range){(int)block->offset_vector[2 * (size_t)block->capture_last], bytes.start};
    if (kind == CALLOUT_PHRASE_START || kind == CALLOUT_PHRASE_END)
        return !phrase_hits_contain(&search->phrases, (ValueType)id, bytes);
    return !list_hits_contain(search->lists, id, bytes, kind == CALLOUT_LIST_END_CASED);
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
    search->stack = NULL;
    search->stack_bytes = 0;
    search->phrases = (PhraseHits){0};
    search->openings = (OpeningFinder){0};
    pcre2_general_context_free(memory);
    pcre2_set_callout(search->context, callout, search);
}

void search_free(Search *search) {
    pcre2_match_data_free(search->data);
    pcre2_match_context_free(search->context);
    phrase_hits_free(&search->phrases);
    opening_finder_free(&search->openings);
    pcre2_jit_stack_free(search->stack);
}

/* The stack takes memory only as it is used. */
static void set_stack(Search *search, size_t bytes) {
    pcre2_jit_stack_free(search->stack);
    search->stack = pcre2_jit_stack_create(STACK_FIRST, bytes, NULL);
    search->stack_bytes = bytes;
    pcre2_jit_stack_assign(search->context, NULL, search->stack);
    pcre2_set_heap_limit(search->context, (uint32_t)(HEAP_A_STACK_BYTE * bytes >> 10));
}

static void set_plain_limit(Search *search) {
    pcre2_set_match_limit(search->context, MAX(search->steps_a_start, STEPS_CHEAP));
}

void search_set_text(Search *search, const Text *text, const ListHits *lists) {
    const size_t steps = STEPS_A_ROW / (text->normal.count + 1);
    const size_t stack_bytes = MAX(STACK_A_BYTE * text->normal.count, STACK_LEAST);
    search->text = text;
    search->lists = lists;
    search->is_direct = text->ascii && text->normal.count <= DIRECT_TEXT_LIMIT;
    if (search->is_direct)
        direct_find_symbols(search->symbols, text);
    phrase_hits_set(&search->phrases, text);
    opening_finder_set(&search->openings, text, lists);
    search->steps_a_start = steps < STEPS_CHEAP ? 0 : (uint32_t)MIN(steps, STEPS_MOST);
    search->metered = NULL;
    set_plain_limit(search);
    if (stack_bytes != search->stack_bytes)
        set_stack(search, stack_bytes);
}

static void compile_jit(Executable *executable) {
    size_t size = 0;
    pcre2_jit_compile(executable->code, PCRE2_JIT_COMPLETE);
    pcre2_pattern_info(executable->code, PCRE2_INFO_JITSIZE, &size);
    executable->jit = size > 0 ? JIT_READY : JIT_UNAVAILABLE;
}

/* Returns PCRE2's result. */
static inline int execute(Search *search, const Pattern *pattern, Executable *executable, size_t start) {
    const Str normal = buffer_str(&search->text->normal);
    if (executable->jit == JIT_UNTRIED)
        compile_jit(executable);
    return (executable->jit == JIT_READY && !pattern->has_settings ? pcre2_jit_match : pcre2_match)(
        executable->code, (PCRE2_SPTR)normal.data, normal.size, start, PCRE2_NO_UTF_CHECK, search->data,
        search->context);
}

static int execute_metered(Search *search, const Pattern *pattern, Program *program, size_t start) {
    Executable *executable = program_metered(program);
    if (executable == NULL)
        return execute(search, pattern, &program->plain, start);
    if (search->metered != pattern)
        search->meter = meter_create(pattern->weight, search->text->normal.count);
    search->metered = pattern;
    meter_begin(&search->meter, start);
    pcre2_set_match_limit(search->context, UINT32_MAX);
    const int result = execute(search, pattern, executable, start);
    set_plain_limit(search);
    return result;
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

static int execute_within(Search *search, Pattern *pattern, Range starts) {
    Program *program =
        search->text->ascii && pattern->narrow.plain.code != NULL ? &pattern->narrow : &pattern->wide;
    pcre2_set_offset_limit(
        search->context, (size_t)starts.end < search->text->normal.count ? (size_t)starts.end : PCRE2_UNSET);
    int result = PCRE2_ERROR_MATCHLIMIT;
    if (search->steps_a_start > 0 && search->metered != pattern)
        result = execute(search, pattern, &program->plain, (size_t)starts.start);
    return result == PCRE2_ERROR_MATCHLIMIT ? execute_metered(search, pattern, program, (size_t)starts.start)
                                            : result;
}

/* In a short text whose openings are known, a search at each is quicker than one that steps between them. */
static SearchResult run_program(Search *search, Pattern *pattern, size_t start) {
    enum { SHORT_TEXT = 256 };
    int result = PCRE2_ERROR_NOMATCH;
    for (Range starts = {.end = (int)start - 1};
         result == PCRE2_ERROR_NOMATCH && starts.end < (int)search->text->normal.count &&
         shortcuts_narrow(&pattern->shortcuts, &search->openings, starts.end + 1, &starts);) {
        if (pattern->shortcuts.only_list)
            return match_list(search, pattern, starts.start);
        if (search->openings.known == &pattern->shortcuts.openings &&
            search->text->normal.count <= SHORT_TEXT)
            starts.end = starts.start;
        result = execute_within(search, pattern, starts);
    }
    search->captured = result;
    return result > 0 ? SEARCH_MATCH : result == PCRE2_ERROR_NOMATCH ? SEARCH_NO_MATCH : SEARCH_GAVE_UP;
}

static DirectResult run_directly(Search *search, const Pattern *pattern, int start) {
    const Shortcuts *shortcuts = &pattern->shortcuts;
    const Range starts = {start,
                          shortcuts_last_start(shortcuts, search->lists, (int)search->text->normal.count)};
    if (starts.start > starts.end)
        return DIRECT_NO_MATCH;
    search->captured = pattern->capture_count + 1;
    return direct_search(pattern->moves,
                         &(DirectSearch){search->text, search->symbols, search->lists,
                                         opening_finder_places(&search->openings, &shortcuts->openings),
                                         starts, search->ends, 2 * search->captured});
}

SearchResult search_run(Search *search, Pattern *pattern, size_t start) {
    const DirectResult result = search->is_direct && pattern->moves != NULL
                                    ? run_directly(search, pattern, (int)start)
                                    : DIRECT_TOO_SLOW;
    return result == DIRECT_TOO_SLOW ? run_program(search, pattern, start)
           : result == DIRECT_MATCH  ? SEARCH_MATCH
                                     : SEARCH_NO_MATCH;
}
