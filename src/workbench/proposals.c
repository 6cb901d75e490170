#include "workbench/proposals.h"

#include "inspect/ranking.h"
#include "rules/rules.h"
#include "text/display.h"

enum {
    PHRASE_TOKENS = 3,
    PAIR_REACH = 8, /* the second word of a pair is at most so many tokens after the first */
    SPAN_TOKENS = 6,
    TOKEN_LIMIT = 64, /* of a row's start, for intents */
    PATTERN_LIMIT = 200,
    SHORTLIST = 3000,
};

/* In the pattern of a slot, this stands for the group's name. */
#define BLANK "(?<>"

typedef struct {
    const Targets *targets;
    Text text;
    Buffer pattern;
    Counter open;     /* pairs of a label and a pattern, by the uncovered targets that they find */
    IntVector costs;  /* by pair */
    Counter right;    /* the same pairs, by all targets */
    Counter matches;  /* their patterns alone */
    IntVector latest; /* by pattern: the place where it was last counted */
    int place;        /* numbers the rows for intents, and the runs of tokens for slots */
    Str label;        /* of that place; empty if it has none */
    bool counting;
} Miner;

/* The first pass gathers the patterns of uncovered targets, and the second counts them everywhere. */
static void offer(Miner *miner, int cost) {
    const Str pattern = buffer_str(&miner->pattern);
    miner->pattern.count = 0;
    if (pattern.size > PATTERN_LIMIT || (miner->counting && dict_find(&miner->matches.keys, pattern) == NONE))
        return;
    const size_t id = (size_t)counter_add(&miner->matches, pattern, 0);
    if (id >= miner->latest.count)
        VECTOR_PUSH(miner->latest, NONE);
    if (miner->latest.items[id] == miner->place)
        return;
    miner->latest.items[id] = miner->place;
    miner->matches.counts.items[id] += miner->counting;
    if (miner->label.size > 0 && miner->counting)
        counter_add_pair(&miner->right, miner->label, pattern, 1);
    else if (miner->label.size > 0 &&
             (size_t)counter_add_pair(&miner->open, miner->label, pattern, 1) >= miner->costs.count)
        VECTOR_PUSH(miner->costs, cost);
}

static bool is_word(const Text *text, int token) {
    size_t start = 0;
    return unicode_class(utf8_next(text_key(text, token), &start)) != CHARACTER_OTHER;
}

static void put(Miner *miner, const char *syntax) {
    buffer_append(&miner->pattern, str_from(syntax));
}

static Str folded_tokens(const Text *text, int first, int last) {
    return str_slice(buffer_str(&text->folded), (size_t)text->tokens.items[first].key.start,
                     (size_t)text->tokens.items[last].key.end);
}

static void put_literal(Miner *miner, Str text) {
    for (size_t i = 0; i < text.size; i++) {
        put(miner, strchr("\\^$.|?*+()[]{}", text.data[i]) != NULL ? "\\" : "");
        buffer_push(&miner->pattern, text.data[i]);
    }
}

static void put_tokens(Miner *miner, int first, int last) {
    put_literal(miner, folded_tokens(&miner->text, first, last));
}

static void offer_phrases(Miner *miner, int first, int length) {
    for (int last = first; last < MIN(first + PHRASE_TOKENS, length); last++) {
        if (!is_word(&miner->text, last))
            continue;
        put(miner, "\\b");
        put_tokens(miner, first, last);
        put(miner, "\\b");
        offer(miner, last - first + 1);
    }
}

static void offer_pairs(Miner *miner, int first, int length) {
    for (int second = first + 1; second < MIN(first + 1 + PAIR_REACH, length); second++) {
        if (!is_word(&miner->text, second))
            continue;
        put(miner, "\\b(");
        put_tokens(miner, first, first);
        put(miner, ")\\b.*\\b(");
        put_tokens(miner, second, second);
        put(miner, ")\\b");
        offer(miner, COST_OF_PAIR);
    }
}

static void mine_intent(Miner *miner, int row) {
    const int length = MIN(text_length(&miner->text), TOKEN_LIMIT);
    miner->label = batch_intent(miner->targets->examples, SET_GOLD, row);
    miner->place++;
    if (miner->label.size == 0 || !(miner->counting || miner->targets->open[miner->targets->starts[row]]))
        return;
    for (int first = 0; first < length; first++)
        if (is_word(&miner->text, first)) {
            offer_phrases(miner, first, length);
            offer_pairs(miner, first, length);
        }
    if (length > 0 && length <= PHRASE_TOKENS) {
        put(miner, "^");
        put_tokens(miner, 0, length - 1);
        put(miner, "$");
        offer(miner, length + 1);
    }
}

/* Each run of ASCII letters or digits becomes a class. */
static void put_shape(Miner *miner, Str text, bool counted) {
    for (size_t start = 0, end = 0; start < text.size; start = end) {
        bool (*const belongs)(char) = ascii_is_digit(text.data[start]) ? ascii_is_digit : ascii_is_letter;
        while (end < text.size && belongs(text.data[end]))
            end++;
        if (end == start)
            put_literal(miner, str_slice(text, start, ++end));
        else if (belongs == ascii_is_letter)
            put(miner, end - start > 1 || !counted ? "[a-z]+" : "[a-z]");
        else if (counted)
            buffer_printf(&miner->pattern, "\\d{%zu}", end - start);
        else
            put(miner, "\\d+");
    }
}

/* Shapes are of codes, numbers and addresses: one run without spaces, which is more than a word. */
static bool has_shape(Str text) {
    bool marked = false;
    for (size_t i = 0; i < text.size; i++)
        marked |= ascii_is_digit(text.data[i]) || text.data[i] == '@';
    return marked && str_find(text, ' ') == text.size;
}

typedef enum { FORM_LITERAL, FORM_SHAPE, FORM_COUNTED_SHAPE, FORM_COUNT } Form;
typedef enum { CONTEXT_NONE, CONTEXT_BEFORE, CONTEXT_AFTER, CONTEXT_COUNT } Context;

static void offer_slot(Miner *miner, int first, int last, Form form, Context context) {
    const Text *text = &miner->text;
    const Token *tokens = text->tokens.items;
    const int from = first - (context == CONTEXT_BEFORE);
    const int to = last + (context == CONTEXT_AFTER);
    if (from < 0 || to >= text_length(text) || (from < first && !is_word(text, from)) ||
        (to > last && !is_word(text, to)))
        return;
    const Str folded = buffer_str(&text->folded);
    put(miner, is_word(text, from) ? "\\b" : "");
    put_literal(miner, str_slice(folded, (size_t)tokens[from].key.start, (size_t)tokens[first].key.start));
    put(miner, BLANK);
    if (form == FORM_LITERAL)
        put_tokens(miner, first, last);
    else
        put_shape(miner, folded_tokens(text, first, last), form == FORM_COUNTED_SHAPE);
    put(miner, ")");
    put_literal(miner, str_slice(folded, (size_t)tokens[last].key.end, (size_t)tokens[to].key.end));
    put(miner, is_word(text, to) ? "\\b" : "");
    offer(miner, (form == FORM_LITERAL ? 2 : 1) + (context != CONTEXT_NONE));
}

static void offer_run(Miner *miner, Range tokens, Str label) {
    const bool shaped = has_shape(folded_tokens(&miner->text, tokens.start, tokens.end - 1));
    miner->label = label;
    miner->place++;
    for (Form form = 0; form < (shaped ? FORM_COUNT : FORM_SHAPE); form++)
        for (Context context = 0; context < CONTEXT_COUNT; context++)
            offer_slot(miner, tokens.start, tokens.end - 1, form, context);
}

/* The second pass takes every other run of tokens too, as a place with no label. */
static void mine_slots(Miner *miner, int row) {
    const Batch *examples = miner->targets->examples;
    const int length = text_length(&miner->text);
    int *ends = NEW_ARRAY(int, length + 1); /* of gold spans, by their first token */
    for (int g = 0; g < batch_span_count(examples, SET_GOLD, row); g++) {
        const Span span = batch_span(examples, SET_GOLD, row, g);
        const Range tokens = text_tokens_in_origin(&miner->text, (Range){span.start, span.end});
        ends[tokens.start] = tokens.end;
        if (tokens.start < tokens.end &&
            (miner->counting || miner->targets->open[miner->targets->starts[row] + 1 + (size_t)g]))
            offer_run(miner, tokens, span.label);
    }
    for (int first = 0; miner->counting && batch_knows_slots(examples, row) && first < length; first++)
        for (int end = first + 1; end <= MIN(first + SPAN_TOKENS, length); end++)
            if (ends[first] != end && (end == first + 1 || is_word(&miner->text, end - 1)))
                offer_run(miner, (Range){first, end}, STR(""));
    free(ends);
}

static Str write_rule(Str label, Str pattern, bool of_slots, Arena *arena) {
    const char *quote = strpbrk(arena_str(arena, label).data, "[:(\\|") != NULL ? "\"" : "";
    if (!of_slots)
        return arena_printf(arena, "intent %s%.*s%s: %.*s", quote, STR_ARGS(label), quote, STR_ARGS(pattern));
    const size_t name = str_search(pattern, BLANK) + strlen(BLANK) - 1;
    return arena_printf(arena, "slot: %.*s%.*s%.*s", STR_ARGS(str_slice(pattern, 0, name)), STR_ARGS(label),
                        STR_ARGS(str_after(pattern, name)));
}

/* Whether a rule file can hold the line, it then means that label, and a terminal shows it as it is. */
static bool is_sound(Str source, Str label, bool of_slots) {
    Error error;
    Buffer shown = {0};
    display_append(&shown, source);
    RuleSet *rules = ruleset_from_text(STR("suggestion"), source, &error);
    const bool sound = rules != NULL &&
                       dict_find(of_slots ? &rules->slots : &rules->intents, label) != NONE &&
                       str_equal(buffer_str(&shown), source);
    ruleset_destroy(rules);
    VECTOR_FREE(shown);
    return sound;
}

/* Each label's best come first, so that common labels do not crowd out the rare. */
static Ranking shortlist(const Miner *miner, Standards standards) {
    Ranking all = counter_ranking(&miner->open, SIZE_MAX);
    Ranking kept = {0};
    Counter taken = {0};
    for (size_t i = 0; i < all.count && all.items[i].score >= (double)standards.support; i++) {
        Str label;
        Str pattern;
        counter_pair(&miner->open, all.items[i].id, &label, &pattern);
        const int64_t right = counter_count_pair(&miner->right, label, pattern);
        if (100.0 * (double)right < standards.precision * (double)counter_count(&miner->matches, pattern))
            continue;
        counter_add(&taken, label, 1);
        VECTOR_PUSH(kept,
                    (Ranked){all.items[i].id, all.items[i].score / (double)counter_count(&taken, label)});
    }
    ranking_sort(&kept, SHORTLIST);
    counter_free(&taken);
    VECTOR_FREE(all);
    return kept;
}

static void mine(Proposals *proposals, const Targets *targets, Standards standards, bool of_slots,
                 Arena *arena) {
    Miner miner = {.targets = targets};
    for (int pass = 0; pass < 2 && (pass == 0 || miner.costs.count > 0); pass++) {
        miner.counting = pass > 0;
        for (int row = 0; row < targets->examples->rows; row++) {
            text_set(&miner.text, batch_text(targets->examples, COLUMN_TEXT, row));
            (of_slots ? mine_slots : mine_intent)(&miner, row);
        }
    }
    Ranking best = shortlist(&miner, standards);
    for (size_t i = 0; i < best.count && miner.costs.items != NULL; i++) {
        Str label;
        Str pattern;
        counter_pair(&miner.open, best.items[i].id, &label, &pattern);
        const Str source = write_rule(label, pattern, of_slots, arena);
        if (is_sound(source, label, of_slots))
            VECTOR_PUSH(*proposals, (Proposal){source, miner.costs.items[best.items[i].id]});
    }
    VECTOR_FREE(best);
    text_free(&miner.text);
    VECTOR_FREE(miner.pattern);
    VECTOR_FREE(miner.costs);
    VECTOR_FREE(miner.latest);
    counter_free(&miner.open);
    counter_free(&miner.right);
    counter_free(&miner.matches);
}

void proposals_find(Proposals *proposals, const Targets *targets, Standards standards, Arena *arena) {
    mine(proposals, targets, standards, false, arena);
    mine(proposals, targets, standards, true, arena);
}
