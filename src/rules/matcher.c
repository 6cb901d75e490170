/* Matches a rule set against one text at a time. */
#include "base/log.h"
#include "rules/calls.h"
#include "rules/pattern.h"
#include "rules/prefilter.h"

struct Matcher {
    const RuleSet *rules;
    Lexicon lexicon;
    Search search;
    ListHits lists;
    Candidates candidates;
    Matches matches;
    VECTOR(bool) taken; /* by byte of the text: inside a winning span */
    double *seconds;    /* by rule, or NULL */
    bool forgoes_words;
};

Matcher *matcher_create(const RuleSet *rules) {
    Matcher *matcher = NEW(Matcher);
    int captures = 0;
    for (size_t i = 0; i < rules->rules.count; i++)
        captures = MAX(captures, rules->rules.items[i].pattern->capture_count);
    matcher->rules = rules;
    search_init(&matcher->search, captures);
    return matcher;
}

void matcher_destroy(Matcher *matcher) {
    if (matcher == NULL)
        return;
    lexicon_free(&matcher->lexicon);
    search_free(&matcher->search);
    list_hits_free(&matcher->lists);
    candidates_free(&matcher->candidates);
    VECTOR_FREE(matcher->matches.fired);
    VECTOR_FREE(matcher->matches.gave_up);
    VECTOR_FREE(matcher->matches.clues);
    VECTOR_FREE(matcher->matches.hits);
    VECTOR_FREE(matcher->matches.binding_hits);
    VECTOR_FREE(matcher->taken);
    free(matcher);
}

void matcher_time_rules(Matcher *matcher, double *seconds) {
    matcher->seconds = seconds;
}

void matcher_forgo_words(Matcher *matcher) {
    matcher->forgoes_words = matcher->rules->rules.count == 0;
}

static Range trimmed_capture(const Search *search, int capture) {
    const char *normal = search->text->normal.items;
    Range bytes = search_capture(search, capture);
    bytes.start += bytes.start < bytes.end && normal[bytes.start] == ' ';
    bytes.end -= bytes.start < bytes.end && normal[bytes.end - 1] == ' ';
    return bytes;
}

static bool add_clue(Matcher *matcher, int rule, int capture) {
    const Range bytes = trimmed_capture(&matcher->search, capture);
    if (bytes.start < bytes.end)
        VECTOR_PUSH(matcher->matches.clues, (Clue){rule, bytes});
    return bytes.start < bytes.end;
}

static SearchResult run_intent_rule(Matcher *matcher, int index) {
    const Rule *rule = &matcher->rules->rules.items[index];
    const SearchResult result = search_run(&matcher->search, rule->pattern, 0);
    if (result != SEARCH_MATCH)
        return result;
    VECTOR_PUSH(matcher->matches.fired, index);
    if (force_binds(rule->force)) {
        matcher->matches.binds = true;
        return result;
    }
    bool has_clue = false;
    for (size_t g = 0; g < rule->pattern->groups.count; g++)
        has_clue |= add_clue(matcher, index, rule->pattern->groups.items[g].capture);
    if (!has_clue)
        add_clue(matcher, index, 0);
    if (matcher->matches.intent == NONE && rule->force == FORCE_FOR) {
        matcher->matches.intent = rule->intent;
        matcher->matches.decider = index;
    }
    return result;
}

bool range_claim(bool *taken, Range range) {
    const size_t size = (size_t)(range.end - range.start);
    if (memchr(taken + range.start, true, size) != NULL)
        return false;
    memset(taken + range.start, true, size);
    return true;
}

static void add_hit(Matcher *matcher, SlotHit hit) {
    Matches *matches = &matcher->matches;
    if (matches->fired.count == 0 || VECTOR_LAST(matches->fired) != hit.rule)
        VECTOR_PUSH(matches->fired, hit.rule);
    if (force_binds(matcher->rules->rules.items[hit.rule].force)) {
        matches->binds = true;
        VECTOR_PUSH(matches->binding_hits, hit);
    } else {
        hit.wins = range_claim(matcher->taken.items, hit.bytes);
        VECTOR_PUSH(matches->hits, hit);
    }
}

static SearchResult run_slot_rule(Matcher *matcher, int index) {
    Pattern *pattern = matcher->rules->rules.items[index].pattern;
    const Str normal = buffer_str(&matcher->search.text->normal);
    SearchResult result = SEARCH_MATCH;
    for (size_t start = 0; start < normal.size;) {
        result = search_run(&matcher->search, pattern, start);
        if (result != SEARCH_MATCH)
            break;
        const Range match = search_capture(&matcher->search, 0);
        for (size_t g = 0; g < pattern->groups.count; g++) {
            const PatternGroup *group = &pattern->groups.items[g];
            const Range bytes = trimmed_capture(&matcher->search, group->capture);
            if (bytes.start < bytes.end)
                add_hit(matcher, (SlotHit){index, group->label, bytes, match, false});
        }
        const bool advanced = match.start < match.end && (size_t)match.end > start;
        start = advanced ? (size_t)match.end : utf8_skip(normal, MAX((size_t)match.end, start), 1);
    }
    return result;
}

static SearchResult run_cue(Matcher *matcher, int index) {
    const SearchResult result = search_run(&matcher->search, matcher->rules->rules.items[index].pattern, 0);
    if (result == SEARCH_MATCH)
        VECTOR_PUSH(matcher->matches.fired, index);
    return result;
}

static bool has_phrases(Matcher *matcher, int index) {
    return prefilter_confirm(matcher->rules->prefilter, index, matcher->search.text, &matcher->lists,
                             &matcher->candidates);
}

/* No rule gives up on a text that lacks its phrases. One that is likely to run away is not even tried there.
 */
static void run_rule(Matcher *matcher, int index) {
    const RuleKind kind = matcher->rules->rules.items[index].kind;
    if (matcher->rules->rules.items[index].pattern->nests_repeats && !has_phrases(matcher, index))
        return;
    const double started = matcher->seconds != NULL ? clock_seconds() : 0;
    const SearchResult result = kind == RULE_INTENT ? run_intent_rule(matcher, index)
                                : kind == RULE_SLOT ? run_slot_rule(matcher, index)
                                                    : run_cue(matcher, index);
    if (result == SEARCH_GAVE_UP && has_phrases(matcher, index))
        VECTOR_PUSH(matcher->matches.gave_up, index);
    if (matcher->seconds != NULL)
        matcher->seconds[index] += clock_seconds() - started;
}

static void forget_matches(Matches *matches) {
    matches->fired.count = matches->gave_up.count = matches->clues.count = matches->hits.count = 0;
    matches->binding_hits.count = 0;
    matches->intent = matches->decider = NONE;
    matches->binds = false;
}

typedef enum { RUN_ALL, RUN_NAMED, RUN_CUES } RuleChoice;

static bool is_chosen(const Rule *rule, RuleChoice choice) {
    if (rule->muted || rule->kind == RULE_SHAPE)
        return false;
    return choice == RUN_ALL || rule->kind == RULE_CUE ||
           (choice == RUN_NAMED && (rule->party != NONE || rule->force == FORCE_VETO));
}

/* `walk` is NULL for a lone text. */
static void run_candidates(Matcher *matcher, const Text *text, const CallWalk *walk, RuleChoice choice) {
    const RuleSet *rules = matcher->rules;
    if (matcher->forgoes_words)
        return;
    const WordNumber *words = matcher->matches.words = lexicon_read(&matcher->lexicon, text);
    if (rules->rules.count == 0)
        return;
    VECTOR_ZERO(matcher->taken, text->normal.count);
    lists_scan(rules->lists, text, words, &matcher->lists);
    prefilter_run(rules->prefilter, text, words, &matcher->lists, &matcher->candidates);
    search_set_text(&matcher->search, text, &matcher->lists);
    for (size_t i = 0; i < matcher->candidates.rules.count; i++) {
        const int index = matcher->candidates.rules.items[i];
        const Rule *rule = &rules->rules.items[index];
        if (!is_chosen(rule, choice))
            continue;
        if (!rule_needs_call(rule) || (walk != NULL && call_walk_admits(walk, rule)))
            run_rule(matcher, index);
    }
}

static const Matches *run_all(Matcher *matcher, const Text *text, const CallWalk *walk) {
    Matches *matches = &matcher->matches;
    forget_matches(matches);
    run_candidates(matcher, text, walk, RUN_ALL);
    if (matches->intent == NONE)
        matches->intent = matcher->rules->default_intent;
    return matches;
}

const Matches *matcher_run(Matcher *matcher, const Text *text) {
    return run_all(matcher, text, NULL);
}

const Matches *matcher_run_turn(Matcher *matcher, CallWalk *walk, const Text *text) {
    Matches *matches = &matcher->matches;
    if (text_length(text) > 0)
        run_all(matcher, text, walk);
    else
        forget_matches(matches);
    call_walk_note(walk, matches->fired.items, (int)matches->fired.count);
    return matches;
}

static const Matches *run_some(Matcher *matcher, CallWalk *walk, const Text *text, RuleChoice choice) {
    Matches *matches = &matcher->matches;
    forget_matches(matches);
    if ((choice == RUN_NAMED || call_walk_wants_cues(walk)) && text_length(text) > 0)
        run_candidates(matcher, text, walk, choice);
    call_walk_note(walk, matches->fired.items, (int)matches->fired.count);
    return matches;
}

const Matches *matcher_run_cues(Matcher *matcher, CallWalk *walk, const Text *text) {
    return run_some(matcher, walk, text, RUN_CUES);
}

const Matches *matcher_run_named(Matcher *matcher, CallWalk *walk, const Text *text) {
    return run_some(matcher, walk, text, call_walk_is_named(walk) ? RUN_NAMED : RUN_CUES);
}

SearchResult matcher_run_shape(Matcher *matcher, int rule, const Text *text) {
    lists_scan(matcher->rules->lists, text, lexicon_read(&matcher->lexicon, text), &matcher->lists);
    search_set_text(&matcher->search, text, &matcher->lists);
    const SearchResult result = search_run(&matcher->search, matcher->rules->rules.items[rule].pattern, 0);
    const bool ended_early = /* by (*ACCEPT) */
        result == SEARCH_MATCH && (size_t)search_capture(&matcher->search, 0).end < text->normal.count;
    return ended_early ? SEARCH_NO_MATCH : result;
}
