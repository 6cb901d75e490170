#include "train/turns.h"

#include "batch/labels.h"
#include "rules/calls.h"

static Str party_of(const RuleSet *rules, const Batch *examples, int row, Text *scratch) {
    return ruleset_party(rules, batch_text(examples, COLUMN_SPEAKER, row), scratch);
}

/* Only the speakers that no earlier rows had are judged, so guessed labels never overrule the examples. */
static void add_speakers(Model *model, const RuleSet *rules, const Batch *examples, Range rows,
                         Text *scratch) {
    for (int row = rows.start; row < rows.end; row++) {
        const Str party = party_of(rules, examples, row, scratch);
        const bool labelled =
            batch_intent(examples, SET_GOLD, row).size > 0 || batch_span_count(examples, SET_GOLD, row) > 0;
        if (party.size > 0 && labelled && !batch_is_context(examples, row) &&
            dict_find(&model->other_speakers, party) == NONE)
            dict_add(&model->speakers, party);
    }
    for (int row = rows.start; row < rows.end; row++) {
        const Str party = party_of(rules, examples, row, scratch);
        if (party.size > 0 && batch_in_call(examples, row) && dict_find(&model->speakers, party) == NONE)
            dict_add(&model->other_speakers, party);
    }
}

/* A word of only one call could only be learnt by heart. */
static void choose_context_words(Model *model, const Batch *examples, const bool *teaches, Text *text) {
    Dict met = {0};
    IntVector first_calls = {0}; /* by word met */
    BATCH_EACH_CALL(call, examples) {
        const size_t turns = (size_t)(call.end - call.start);
        if (turns == 1 || memchr(teaches + call.start, true, turns) == NULL)
            continue;
        for (int row = call.start; row < call.end; row++) {
            text_set(text, batch_text(examples, COLUMN_TEXT, row));
            for (int token = 0; token < text_length(text); token++) {
                const size_t id = (size_t)dict_add(&met, text_key(text, token));
                if (first_calls.items == NULL || id == first_calls.count)
                    VECTOR_PUSH(first_calls, call.start);
                else if (first_calls.items[id] != call.start)
                    dict_add(&model->context_words, text_key(text, token));
            }
        }
    }
    dict_sort(&model->context_words);
    dict_free(&met);
    VECTOR_FREE(first_calls);
}

bool *turns_survey(Model *model, const RuleSet *rules, const Batch *examples, int guessed) {
    const int gold = examples->rows - guessed;
    bool *teaches = NEW_ARRAY(bool, examples->rows);
    Text text = {0};
    add_speakers(model, rules, examples, (Range){0, gold}, &text);
    add_speakers(model, rules, examples, (Range){gold, examples->rows}, &text);
    dict_sort(&model->speakers);
    dict_sort(&model->other_speakers);
    for (int row = 0; row < examples->rows; row++)
        teaches[row] = batch_has_gold(examples, row) && !batch_is_context(examples, row) &&
                       dict_find(&model->other_speakers, party_of(rules, examples, row, &text)) == NONE;
    if (model->settings.context > 0)
        choose_context_words(model, examples, teaches, &text);
    text_free(&text);
    return teaches;
}
