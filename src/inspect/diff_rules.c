#include "inspect/diff_rules.h"

#include "metrics/metrics.h"
#include "rules/conditions.h"
#include "rules/statement.h"

const char *const RULE_CHANGE_NAMES[RULE_CHANGE_KINDS] = {"added", "removed", "edited", "reordered"};

struct RuleEntry {
    Str name, source;
    Statement statement;
    uint64_t meaning;
    int partner; /* on the other side, or NONE */
    int change;  /* or NONE */
    int relies;  /* the change to its speaker's names, or to the cue that it comes after; or NONE */
    ConditionVector conditions; /* of a flag */
};

/* Takes the name of the next (?&name) or (?P>name) off `rest`. */
static bool next_call(Str *rest, Str *name) {
    for (size_t at; (at = str_search(*rest, "(?")) < rest->size;) {
        *rest = str_after(*rest, at + 2);
        const size_t start = str_starts_with(*rest, "&") ? 1 : str_starts_with(*rest, "P>") ? 2 : 0;
        if (start > 0) {
            *name = str_slice(*rest, start, str_find(*rest, ')'));
            return true;
        }
    }
    return false;
}

static uint64_t meaning_of_name(const RuleBook *book, Str name) {
    const size_t id = (size_t)dict_find(&book->definitions, name);
    return id < book->meanings.count ? book->meanings.items[id] : 0;
}

static uint64_t meaning_of(const RuleBook *book, Str text) {
    uint64_t hash = str_hash(text, 0);
    for (Str name; next_call(&text, &name);) {
        const uint64_t called = meaning_of_name(book, name);
        hash = str_hash(STR_OF(called), hash);
    }
    return hash;
}

static void add_definition(RuleBook *book, const Statement *statement, const ResultHeader *header) {
    uint64_t meaning = meaning_of(book, statement->body);
    for (size_t i = 1; statement->from_file && i < header->rule_file_names.count; i++)
        if (str_search(statement->body, header->rule_file_names.items[i].data) < statement->body.size)
            meaning = str_hash(header->rule_file_contents.items[i], meaning);
    if ((size_t)dict_add(&book->definitions, statement->subject) == book->meanings.count)
        VECTOR_PUSH(book->meanings, meaning);
}

/* A line that this release cannot parse still counts by its text. */
static void add_entry(RuleBook *book, Str name, Str source) {
    RuleEntry entry = {name,           source,        .meaning = meaning_of(book, source), .partner = NONE,
                       .change = NONE, .relies = NONE};
    Error unused;
    statement_parse(&entry.statement, source, 0, &unused);
    const char *fault = NULL;
    if (entry.statement.kind == STATEMENT_CUE)
        dict_add(&book->cues, entry.statement.subject);
    if (entry.statement.kind == STATEMENT_FLAG)
        conditions_parse(&entry.conditions, entry.statement.body, &book->cues, &fault, &unused);
    VECTOR_PUSH(book->entries, entry);
}

static void read_book(RuleBook *book, const ResultHeader *header, Arena *arena) {
    VECTOR(Statement) statements = {0};
    Dict sources = {0};
    Str rest = header->rule_file_contents.count > 0 ? header->rule_file_contents.items[0] : STR("");
    Str line;
    for (size_t i = 0; i < header->rule_sources.count; i++)
        dict_add(&sources, header->rule_sources.items[i]);
    for (int number = 1; str_next_piece(&rest, '\n', &line); number++) {
        Statement statement;
        Error unused;
        line = str_trim(line);
        if (line.size > 0 && line.data[0] != '#' && dict_find(&sources, line) == NONE &&
            statement_parse(&statement, line, number, &unused))
            VECTOR_PUSH(statements, statement);
    }
    /* A definition may call any list, but only earlier definitions. */
    for (int lists = 1; lists >= 0; lists--)
        for (size_t i = 0; i < statements.count; i++)
            if (statements.items[i].kind == (lists ? STATEMENT_LIST : STATEMENT_DEFINE))
                add_definition(book, &statements.items[i], header);
    for (; book->rules < header->rule_sources.count; book->rules++)
        add_entry(book, result_names(header, NAMES_RULES)->items[book->rules],
                  header->rule_sources.items[book->rules]);
    for (size_t i = 0; i < statements.count; i++) {
        const Statement *s = &statements.items[i];
        if (s->kind != STATEMENT_LIST && s->kind != STATEMENT_DEFINE && s->kind != STATEMENT_YES &&
            s->kind != STATEMENT_NO)
            add_entry(book, arena_printf(arena, "%s:%d", header->rule_file_names.items[0].data, s->number),
                      s->line);
    }
    dict_free(&sources);
    VECTOR_FREE(statements);
}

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
    Str rest = str_equal(change.sources[OLD], change.sources[NEW]) ? entry->source : STR("");
    for (Str name; change.through.size == 0 && next_call(&rest, &name);)
        if (meaning_of_name(&diff->books[OLD], name) != meaning_of_name(&diff->books[NEW], name))
            change.through = name;
    VECTOR_PUSH(diff->changes, change);
}

/* Whether `a | "b" | c` has the name. */
static bool lists_name(Str list, Str name) {
    for (Str item; name.size > 0 && str_next_piece(&list, '|', &item);) {
        item = str_trim(item);
        const bool quoted = item.size > 1 && str_starts_with(item, "\"");
        if (str_equal_caseless(str_slice(item, quoted, item.size - quoted), name))
            return true;
    }
    return false;
}

static bool names_speaker(const Statement *statement, Str speaker) {
    return statement->kind == STATEMENT_SPEAKER &&
           (lists_name(statement->subject, speaker) || lists_name(statement->body, speaker));
}

/* The change that bears on where a rule matches. */
static int change_behind(const RuleDiff *diff, const RuleEntry *entry) {
    return entry->change != NONE && diff->changes.items[entry->change].kind != RULE_REORDERED ? entry->change
                                                                                              : entry->relies;
}

static int find_changed_party(const RuleDiff *diff, Str speaker) {
    for (const RuleBook *book = diff->books; book < diff->books + SIDES; book++)
        for (size_t i = book->rules; i < book->entries.count; i++)
            if (book->entries.items[i].change != NONE &&
                names_speaker(&book->entries.items[i].statement, speaker))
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
            if (change_behind(diff, entry) != NONE &&
                (size_t)dict_add(&cues, entry->statement.subject) == changes.count)
                VECTOR_PUSH(changes, change_behind(diff, entry));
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
    read_book(&books[OLD], old, &diff->arena);
    read_book(&books[NEW], new, &diff->arena);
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
    for (RuleBook *book = diff->books; book < diff->books + SIDES; book++) {
        for (size_t i = 0; i < book->entries.count; i++)
            VECTOR_FREE(book->entries.items[i].conditions);
        dict_free(&book->cues);
        VECTOR_FREE(book->entries);
        VECTOR_FREE(book->meanings);
        dict_free(&book->definitions);
    }
    VECTOR_FREE(diff->changes);
    arena_free(&diff->arena);
}

static NumberList rules_of(const RowPair *pair, int side, Column column) {
    return batch_list(pair->batches[side], column, pair->rows[side]);
}

static bool has_fired(NumberList fired, int rule) {
    for (int i = 0; i < fired.count; i++)
        if (fired.items[i] == rule)
            return true;
    return false;
}

static bool has_overtaken(const RuleBook *book, NumberList fired, int rule) {
    const RuleEntry *entry = &book->entries.items[rule];
    for (int i = 0; i < fired.count; i++) {
        const RuleEntry *other = &book->entries.items[fired.items[i]];
        if (other->partner != NONE && other->statement.kind == entry->statement.kind &&
            (fired.items[i] < rule) != (other->partner < entry->partner))
            return true;
    }
    return false;
}

static bool names_label(const Statement *statement, Str label) {
    if (statement->kind != STATEMENT_SLOT)
        return label.size > 0 &&
               str_equal(statement->kind == STATEMENT_DEFAULT ? statement->body : statement->subject, label);
    for (Str rest = statement->body, piece; str_next_piece(&rest, '<', &piece);)
        if (label.size > 0 && str_equal(str_slice(piece, 0, str_find(piece, '>')), label))
            return true;
    return false;
}

enum { WEIGHT_TOUCHED = 1, WEIGHT_ONE_SIDE = 2, WEIGHT_LABEL = 4, WEIGHT_KIND = 8 };

/* Of a statement that is no rule. */
static bool bears_on_row(const RuleDiff *diff, int side, const RuleEntry *entry, const RowPair *pair,
                         const RowChange *change) {
    const Str speaker = batch_text(pair->batches[side], COLUMN_SPEAKER, pair->rows[side]);
    if (entry->statement.kind == STATEMENT_DEFAULT)
        return change->of_intent && (names_label(&entry->statement, change->labels[OLD]) ||
                                     names_label(&entry->statement, change->labels[NEW]));
    return names_speaker(&entry->statement, speaker) &&
           (entry->partner == NONE ||
            !names_speaker(&diff->books[!side].entries.items[entry->partner].statement, speaker));
}

/* How well a changed entry explains the row; 0 for not at all. */
static int weigh(const RuleDiff *diff, int side, int index, const RowPair *pair, const RowChange *change) {
    const RuleBook *book = &diff->books[side];
    const RuleEntry *entry = &book->entries.items[index];
    const StatementKind kind = entry->statement.kind;
    if ((entry->change == NONE && entry->relies == NONE) || kind == STATEMENT_CUE)
        return 0;
    if ((size_t)index >= book->rules)
        return bears_on_row(diff, side, entry, pair, change) ? WEIGHT_KIND + WEIGHT_TOUCHED + 1 : 0;
    const bool one_side = !has_fired(rules_of(pair, !side, COLUMN_FIRED), entry->partner);
    if (entry->change == NONE ? !one_side
                              : diff->changes.items[entry->change].kind == RULE_REORDERED &&
                                    !has_overtaken(book, rules_of(pair, side, COLUMN_FIRED), index))
        return 0;
    return WEIGHT_TOUCHED + WEIGHT_KIND * ((kind == STATEMENT_INTENT) == change->of_intent) +
           WEIGHT_LABEL * names_label(&entry->statement, change->labels[side]) + WEIGHT_ONE_SIDE * one_side;
}

Suspect rule_diff_suspect(const RuleDiff *diff, const RowPair *pair, const RowChange *change) {
    int best = 0;
    int suspect = NONE;
    for (int side = NEW; diff->changes.count > 0 && side >= OLD; side--) {
        const RuleBook *book = &diff->books[side];
        const NumberList fired = rules_of(pair, side, COLUMN_FIRED);
        const NumberList constraints = rules_of(pair, side, COLUMN_CONSTRAINTS);
        const int touching = fired.count + constraints.count;
        for (int i = 0; i < touching + (int)(book->entries.count - book->rules); i++) {
            const int index = i < fired.count ? fired.items[i]
                              : i < touching  ? constraints.items[i - fired.count]
                                              : (int)book->rules + i - touching;
            const int weight = weigh(diff, side, index, pair, change);
            const RuleEntry *entry = &book->entries.items[index];
            if (weight > best)
                suspect = entry->change != NONE ? entry->change : entry->relies;
            best = MAX(best, weight);
        }
    }
    return (Suspect){suspect, best > WEIGHT_KIND + WEIGHT_TOUCHED};
}

static bool is_line_of(const RuleEntry *entry, Str flag) {
    return entry->statement.kind == STATEMENT_FLAG && str_equal(entry->statement.subject, flag);
}

/* An empty name stands for any. */
static bool reads_event(const RuleBook *book, Str flag, TurnEventKind kind, Str name) {
    for (size_t i = book->rules; i < book->entries.count; i++) {
        const RuleEntry *entry = &book->entries.items[i];
        for (size_t c = 0; c < entry->conditions.count && is_line_of(entry, flag); c++)
            for (int e = 0; e < entry->conditions.items[c].event_count; e++) {
                const TurnEvent *event = &entry->conditions.items[c].events[e];
                if (event->kind == kind &&
                    (name.size == 0 || (kind == EVENT_CUE ? str_equal(name, dict_key(&book->cues, event->cue))
                                                          : intents_share_a_part(name, event->label))))
                    return true;
            }
    }
    return false;
}

static bool flag_reads(const RuleDiff *diff, Str flag, TurnEventKind kind, Str name) {
    return reads_event(&diff->books[OLD], flag, kind, name) ||
           reads_event(&diff->books[NEW], flag, kind, name);
}

bool rule_diff_flag_reads_intent(const RuleDiff *diff, Str flag, Str intent) {
    return flag_reads(diff, flag, EVENT_INTENT, intent);
}

bool rule_diff_flag_reads_slots(const RuleDiff *diff, Str flag) {
    return flag_reads(diff, flag, EVENT_SLOT, STR(""));
}

/* A cue that matched on both sides may still have matched in other turns. */
Suspect rule_diff_suspect_flag(const RuleDiff *diff, const RowPair *calls, Str flag) {
    Suspect suspect = {NONE, false};
    for (int side = NEW; side >= OLD; side--) {
        const RuleBook *book = &diff->books[side];
        for (size_t i = book->rules; i < book->entries.count; i++) {
            const RuleEntry *entry = &book->entries.items[i];
            if (entry->change != NONE && is_line_of(entry, flag))
                return (Suspect){entry->change, true};
            if (entry->change != NONE && entry->statement.kind == STATEMENT_SPEAKER &&
                suspect.change == NONE && reads_event(book, flag, EVENT_INTERRUPTION, STR("")))
                suspect.change = entry->change;
        }
        const NumberList fired = rules_of(calls, side, COLUMN_CALL_FIRED);
        for (int i = 0; i < fired.count && !suspect.direct; i++) {
            const RuleEntry *cue = &book->entries.items[fired.items[i]];
            if (change_behind(diff, cue) != NONE &&
                reads_event(book, flag, EVENT_CUE, cue->statement.subject))
                suspect = (Suspect){change_behind(diff, cue),
                                    !has_fired(rules_of(calls, !side, COLUMN_CALL_FIRED), cue->partner)};
        }
    }
    return suspect;
}

Suspect rule_diff_suspect_reason(const RuleDiff *diff, const Str reasons[SIDES]) {
    for (int side = 0; side < SIDES; side++)
        for (size_t i = diff->books[side].rules; i < diff->books[side].entries.count; i++) {
            const RuleEntry *entry = &diff->books[side].entries.items[i];
            if (entry->change != NONE && entry->statement.kind == STATEMENT_FILLER &&
                lists_name(entry->statement.body, reasons[!side]))
                return (Suspect){entry->change, true};
        }
    return (Suspect){NONE, false};
}

Blame blame_choose(const ResultHeader *const headers[SIDES], Suspect suspect, bool by_labels, bool by_call) {
    const ResultHeader *old = headers[OLD];
    const ResultHeader *new = headers[NEW];
    const Cause cause = suspect.direct                                                      ? CAUSE_RULE
                        : by_labels && !str_equal(old->model_checksum, new->model_checksum) ? CAUSE_MODEL
                        : by_labels && !str_equal(old->options, new->options)               ? CAUSE_OPTIONS
                        : suspect.change != NONE                                            ? CAUSE_RULE
                        : !str_equal(old->options, new->options)                            ? CAUSE_OPTIONS
                        : by_call                                                           ? CAUSE_CALL
                                                                                            : CAUSE_OTHER;
    return (Blame){cause, cause == CAUSE_RULE ? suspect.change : NONE};
}
