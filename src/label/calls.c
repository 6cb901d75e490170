#include "label/calls.h"

#include "batch/calls.h"
#include "batch/labels.h"
#include "rules/calls.h"
#include "rules/flags.h"

static void note_cues(Batch *batch, Range call, int first, const RuleSet *rules) {
    IntVector cues = {0};
    for (int row = call.start; row < call.end; row++) {
        const NumberList fired = batch_list(batch, COLUMN_FIRED, row);
        for (int i = 0; i < fired.count; i++)
            if (rules->rules.items[fired.items[i]].cue != NONE)
                VECTOR_PUSH(cues, fired.items[i]);
    }
    batch_set_list(batch, COLUMN_CALL_FIRED, first, cues.items, ints_sort_unique(cues.items, cues.count));
    VECTOR_FREE(cues);
}

static int32_t flag_number(Batch *batch, const RuleSet *rules, int flag) {
    return dict_add(&batch_legend(batch)->tables[NAMES_FLAGS], dict_key(&rules->flags, flag));
}

static void set_flags(Batch *batch, int row, CallFlags flags, const RuleSet *rules, Arena *arena) {
    int32_t *names = ARENA_ARRAY(arena, int32_t, flags.raised_count);
    int32_t *sizes = ARENA_ARRAY(arena, int32_t, flags.raised_count);
    IntVector turns = {0};
    for (int i = 0; i < flags.raised_count; i++) {
        names[i] = flag_number(batch, rules, flags.raised[i].flag);
        sizes[i] = flags.raised[i].turn_count;
        VECTOR_APPEND(turns, flags.raised[i].turns, sizes[i]);
    }
    for (int i = 0; i < flags.undecided_count; i++)
        flags.undecided[i] = flag_number(batch, rules, flags.undecided[i]);
    batch_set_list(batch, COLUMN_FLAGS, row, names, (size_t)flags.raised_count);
    batch_set_list(batch, COLUMN_FLAG_SIZES, row, sizes, (size_t)flags.raised_count);
    batch_set_list(batch, COLUMN_FLAG_TURNS, row, turns.items, turns.count);
    batch_set_list(batch, COLUMN_UNDECIDED, row, flags.undecided, (size_t)flags.undecided_count);
    VECTOR_FREE(turns);
}

void call_raise_flags(Batch *batch, Range call, const RuleSet *rules, Text *text, Arena *scratch) {
    const int first = batch_first_chosen(batch, call);
    if (dict_count(&rules->cues) > 0)
        note_cues(batch, call, first, rules);
    const bool is_unread = !batch_in_call(batch, first) && batch_is_rejected(batch, first);
    if (dict_count(&rules->flags) == 0 || is_unread)
        return;
    FlagTurn *turns = ARENA_ARRAY(scratch, FlagTurn, call.end - call.start);
    for (int row = call.start; row < call.end; row++) {
        const NumberList fired = batch_list(batch, COLUMN_FIRED, row);
        turns[row - call.start] =
            (FlagTurn){arena_str(scratch, ruleset_party(rules, batch_text(batch, COLUMN_SPEAKER, row), text)),
                       batch_real(batch, COLUMN_TIME, row),
                       batch_real(batch, COLUMN_END, row),
                       fired.items,
                       fired.count,
                       batch_labels(batch, SET_PREDICTED, row, scratch)};
    }
    set_flags(batch, first, flags_evaluate(rules, turns, call.end - call.start, scratch), rules, scratch);
}

void call_take_first_reason(Batch *batch, Range call, const RuleSet *rules) {
    for (int row = call.start; row < call.end; row++) {
        const Str intent = batch_intent(batch, SET_PREDICTED, row);
        if (intent.size == 0 || batch_is_context(batch, row) || ruleset_is_filler(rules, intent))
            continue;
        const int first = batch_first_chosen(batch, call);
        batch_set_name(batch, COLUMN_REASON, first, intent);
        batch_set_real(batch, COLUMN_REASON_CONFIDENCE, first, batch_real(batch, COLUMN_CONFIDENCE, row));
        return;
    }
}
