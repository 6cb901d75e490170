#include "label/roll_call.h"

#include "base/log.h"
#include "rules/calls.h"
#include "rules/conditions.h"
#include "text/display.h"

enum { SPELLINGS_KEPT = 256, SPELLINGS_SHOWN = 4 };

/* A party that no rule names counts as met. */
void roll_call_init(RollCall *roll, const RuleSet *rules) {
    *roll = (RollCall){.rules = rules};
    for (int i = 0; i < MET_PARTIES + dict_count(&rules->speakers); i++)
        VECTOR_PUSH(roll->met, i >= MET_PARTIES);
    for (size_t i = 0; i < rules->rules.count; i++) {
        const int party = rules->rules.items[i].party;
        if (party == NONE)
            continue;
        roll->awaited += (int)roll->met.items[MET_PARTIES + party];
        roll->met.items[MET_PARTIES + party] = 0;
    }
}

void roll_call_free(RollCall *roll) {
    VECTOR_FREE(roll->met);
    dict_free(&roll->spellings);
    text_free(&roll->scratch);
}

void roll_call_take(RollCall *roll, const Batch *batch, Range rows) {
    int64_t *met = roll->met.items;
    met[MET_ANY_ROW] |= rows.end > rows.start;
    for (int row = rows.start; row < rows.end && !met[MET_ANY_CALL]; row++)
        met[MET_ANY_CALL] = batch_number(batch, COLUMN_TURN, row) != NONE;
    for (int row = rows.start; row < rows.end && roll->awaited > 0; row++) {
        const Str speaker = batch_text(batch, COLUMN_SPEAKER, row);
        if (speaker.size == 0 || dict_find(&roll->spellings, speaker) != NONE)
            continue;
        if (dict_count(&roll->spellings) < SPELLINGS_KEPT)
            dict_add(&roll->spellings, speaker);
        const int party = ruleset_find_party(roll->rules, speaker, &roll->scratch);
        if (party != NONE && met[MET_PARTIES + party] == 0) {
            met[MET_PARTIES + party] = 1;
            roll->awaited--;
        }
    }
}

/* The first line that needs more than one turn, or 0. */
static int find_line_about_calls(const RuleSet *rules) {
    for (size_t i = 0; i < rules->flag_lines.count; i++) {
        const FlagLine *line = &rules->flag_lines.items[i];
        for (int c = 0; c < line->condition_count; c++)
            if (line->conditions[c].kind != CONDITION_TIMES || line->conditions[c].times > 1)
                return line->line;
    }
    for (size_t i = 0; i < rules->rules.count; i++)
        if (rules->rules.items[i].after != NONE)
            return rules->rules.items[i].line;
    return 0;
}

static void warn_of_party(const RollCall *roll, const Rule *rule, bool confidential) {
    const char *party = dict_key(&roll->rules->speakers, rule->party).data;
    const int count = dict_count(&roll->spellings);
    Buffer heard = {0};
    for (int i = 0; i < MIN(count, SPELLINGS_SHOWN) && !confidential; i++) {
        buffer_append(&heard, i > 0 ? STR(", \"") : STR("; the speakers include \""));
        display_append(&heard, str_brief(dict_key(&roll->spellings, i)));
        buffer_push(&heard, '"');
    }
    log_warning("%s:%d: no turn that was labelled has the speaker \"%s\", so its rules never held%s. Check "
                "--speaker-column, or add a line `speaker %s: NAME`",
                roll->rules->path, rule->line, party, buffer_terminated(&heard), party);
    VECTOR_FREE(heard);
}

void roll_call_warn(RollCall *roll, bool confidential) {
    const RuleSet *rules = roll->rules;
    int64_t *met = roll->met.items;
    if (met[MET_ANY_ROW] == 0)
        return;
    if (met[MET_ANY_CALL] == 0 && find_line_about_calls(rules) > 0)
        log_warning(
            "%s:%d is about whole calls, but each row that was labelled stands alone; name the column "
            "of call ids with --call-column",
            rules->path, find_line_about_calls(rules));
    for (size_t i = 0; i < rules->rules.count; i++) {
        const Rule *rule = &rules->rules.items[i];
        if (rule->party != NONE && met[MET_PARTIES + rule->party]++ == 0)
            warn_of_party(roll, rule, confidential);
    }
}
