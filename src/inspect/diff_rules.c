/* Pairs the entries of two rule files, and lists the changes. */
#include "inspect/diff_rules.h"

const char *const RULE_CHANGE_NAMES[RULE_CHANGE_KINDS] = {"added", "removed", "edited", "reordered"};

static void join(RuleDiff *diff, int old, int new) {
    diff->books[OLD].entries.items[old].partner = new;
    diff->books[NEW].entries.items[new].partner = old;
}

typedef Str EntryKey(const RuleEntry *entry);

static Str source_key(const RuleEntry *entry) {
    return entry->source;
}

static Str name_key(const RuleEntry *entry) {
    return entry->statement.name;
}

static Str pattern_key(const RuleEntry *entry) {
    return entry->statement.body;
}

/* Entries that are still single and have the same key become partners, in order. */
static void match_by(RuleDiff *diff, EntryKey *key_of) {
    const RuleBook *old = &diff->books[OLD];
    const RuleBook *new = &diff->books[NEW];
    Dict keys = {0};
    int *firsts = NEW_ARRAY(int, old->entries.count); /* by key: 1 + its first free entry, or 0 */
    int *nexts = NEW_ARRAY(int, old->entries.count);  /* by entry: the same for the one after it */
    for (int i = (int)old->entries.count - 1; i >= 0; i--) {
        const RuleEntry *entry = &old->entries.items[i];
        if (entry->partner != NONE || key_of(entry).size == 0)
            continue;
        const int id = dict_add(&keys, key_of(entry));
        nexts[i] = firsts[id];
        firsts[id] = i + 1;
    }
    for (int i = 0; (size_t)i < new->entries.count; i++) {
        const RuleEntry *entry = &new->entries.items[i];
        const int id = entry->partner == NONE ? dict_find(&keys, key_of(entry)) : NONE;
        if (id != NONE && firsts[id] > 0) {
            join(diff, firsts[id] - 1, i);
            firsts[id] = nexts[firsts[id] - 1];
        }
    }
    dict_free(&keys);
    free(firsts);
    free(nexts);
}

/* The label of an intent rule, or of a slot rule's first group. */
static Str label_of(const Statement *statement) {
    if (statement->kind != STATEMENT_SLOT)
        return statement->subject;
    const Str rest = str_after(statement->body, str_search(statement->body, "(?<"));
    return str_slice(rest, 0, str_find(rest, '>'));
}

/* 0 if `b` cannot be an edit of `a`; otherwise more for each byte that they share at their ends. */
static size_t likeness(const RuleEntry *a, const RuleEntry *b) {
    if (a->statement.kind != b->statement.kind ||
        !str_equal(label_of(&a->statement), label_of(&b->statement)) ||
        (a->statement.name.size > 0 && b->statement.name.size > 0))
        return 0;
    const Str first = a->source;
    const Str second = b->source;
    const size_t most = MIN(first.size, second.size);
    size_t head = 0;
    size_t tail = 0;
    while (head < most && first.data[head] == second.data[head])
        head++;
    while (head + tail < most && first.data[first.size - 1 - tail] == second.data[second.size - 1 - tail])
        tail++;
    return 1 + head + tail;
}

/* Pairs a vanished entry with the likest of those that appeared in its place, between the same two
 * neighbours. */
static void match_edits(RuleDiff *diff) {
    const RuleBook *old = &diff->books[OLD];
    const RuleBook *new = &diff->books[NEW];
    for (size_t i = 0; i < old->entries.count; i++) {
        size_t before = i;
        while (before > 0 && old->entries.items[before].partner == NONE)
            before--;
        if (old->entries.items[i].partner != NONE)
            continue;
        const size_t start = i < old->rules ? (size_t)(old->entries.items[before].partner + 1) : new->rules;
        size_t best = 0;
        int chosen = NONE;
        for (size_t k = start;
             k < new->entries.count && (i >= old->rules || new->entries.items[k].partner == NONE); k++) {
            const RuleEntry *entry = &new->entries.items[k];
            const size_t score = entry->partner == NONE ? likeness(&old->entries.items[i], entry) : 0;
            chosen = score > best ? (int)k : chosen;
            best = MAX(best, score);
        }
        if (chosen != NONE)
            join(diff, (int)i, chosen);
    }
}

/* Marks the most rules that kept their order: a longest increasing run of partners. */
static bool *find_unmoved(const RuleBook *book) {
    const RuleEntry *entries = book->entries.items;
    int *ends = NEW_ARRAY(int, book->rules + 1); /* by length: the rule that ends the best such run */
    int *before = NEW_ARRAY(int, book->rules);
    int longest = 0;
    ends[0] = NONE;
    for (int i = 0; (size_t)i < book->rules; i++) {
        if (entries[i].partner == NONE)
            continue;
        int length = longest;
        while (length > 0 && entries[ends[length]].partner > entries[i].partner)
            length--;
        before[i] = ends[length];
        ends[length + 1] = i;
        longest = MAX(longest, length + 1);
    }
    bool *unmoved = NEW_ARRAY(bool, book->rules);
    for (int i = ends[longest]; i != NONE; i = before[i])
        unmoved[i] = true;
    free(ends);
    free(before);
    return unmoved;
}

static void add_change(RuleDiff *diff, RuleChangeKind kind, int side, RuleEntry *entry) {
    RuleChange change = {kind, .name = entry->name};
    change.sources[side] = entry->source;
    entry->change = (int)diff->changes.count;
    if (entry->partner != NONE) {
        RuleEntry *partner = &diff->books[!side].entries.items[entry->partner];
        change.sources[!side] = partner->source;
        partner->change = entry->change;
    }
    if (str_equal(change.sources[OLD], change.sources[NEW]))
        change.through = rule_books_changed_call(diff->books, entry->source);
    VECTOR_PUSH(diff->changes, change);
}

static int find_changed_party(const RuleDiff *diff, Str speaker) {
    for (const RuleBook *book = diff->books; book < diff->books + SIDES; book++)
        for (size_t i = book->rules; i < book->entries.count; i++)
            if (book->entries.items[i].change != NONE &&
                statement_names_speaker(&book->entries.items[i].statement, speaker))
                return book->entries.items[i].change;
    return NONE;
}

static void find_reliances(RuleDiff *diff) {
    Dict cues = {0};
    IntVector changes = {0}; /* by changed cue */
    for (int side = NEW; side >= OLD; side--)
        for (size_t i = 0; i < diff->books[side].rules; i++) {
            RuleEntry *entry = &diff->books[side].entries.items[i];
            if (entry->statement.kind != STATEMENT_CUE)
                continue;
            entry->relies = find_changed_party(diff, entry->statement.speaker);
            if (rule_diff_change_behind(diff, entry) != NONE &&
                (size_t)dict_add(&cues, entry->statement.subject) == changes.count)
                VECTOR_PUSH(changes, rule_diff_change_behind(diff, entry));
        }
    for (int side = 0; side < SIDES && changes.count > 0; side++)
        for (size_t i = 0; i < diff->books[side].rules; i++) {
            RuleEntry *entry = &diff->books[side].entries.items[i];
            const int cue = dict_find(&cues, entry->statement.after);
            entry->relies = cue != NONE ? changes.items[cue] : entry->relies;
        }
    dict_free(&cues);
    VECTOR_FREE(changes);
}

void rule_diff_make(RuleDiff *diff, const ResultHeader *old, const ResultHeader *new) {
    RuleBook *books = diff->books;
    rule_book_read(&books[OLD], old, &diff->arena);
    rule_book_read(&books[NEW], new, &diff->arena);
    match_by(diff, source_key);
    match_by(diff, name_key);
    match_by(diff, pattern_key);
    match_edits(diff);
    bool *unmoved = find_unmoved(&books[NEW]);
    for (size_t i = 0; i < books[NEW].entries.count; i++) {
        RuleEntry *entry = &books[NEW].entries.items[i];
        if (entry->partner == NONE)
            add_change(diff, RULE_ADDED, NEW, entry);
        else if (entry->meaning != books[OLD].entries.items[entry->partner].meaning)
            add_change(diff, RULE_EDITED, NEW, entry);
        else if (i < books[NEW].rules && !unmoved[i])
            add_change(diff, RULE_REORDERED, NEW, entry);
    }
    for (size_t i = 0; i < books[OLD].entries.count; i++)
        if (books[OLD].entries.items[i].partner == NONE)
            add_change(diff, RULE_REMOVED, OLD, &books[OLD].entries.items[i]);
    free(unmoved);
    find_reliances(diff);
}

void rule_diff_free(RuleDiff *diff) {
    rule_book_free(&diff->books[OLD]);
    rule_book_free(&diff->books[NEW]);
    VECTOR_FREE(diff->changes);
    arena_free(&diff->arena);
}
