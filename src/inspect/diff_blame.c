/* Which change to the rules explains a changed row, reason or flag. */
#include "inspect/diff_rules.h"
#include "metrics/metrics.h"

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
    return statement_names_speaker(&entry->statement, speaker) &&
           (entry->partner == NONE ||
            !statement_names_speaker(&diff->books[!side].entries.items[entry->partner].statement, speaker));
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
            if (rule_diff_change_behind(diff, cue) != NONE &&
                reads_event(book, flag, EVENT_CUE, cue->statement.subject))
                suspect = (Suspect){rule_diff_change_behind(diff, cue),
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
                names_include(entry->statement.body, reasons[!side]))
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
