/* A diff as text for people and as JSON for programs. */
#include <inttypes.h>

#include "base/log.h"
#include "inspect/diff.h"
#include "text/display.h"

enum { TEXT_LIMIT = 10, JSON_LIMIT = 100 }; /* entries of a list */

static const char *const CAUSE_NAMES[CAUSE_COUNT] = {"text", "rule", "model", "options", "call", "other"};
static const char *const CAUSE_PHRASES[CAUSE_COUNT] = {
    [CAUSE_TEXT] = "the text changed",
    [CAUSE_MODEL] = "the model changed",
    [CAUSE_OPTIONS] = "an option changed",
    [CAUSE_CALL] = "the turns of the call changed",
    [CAUSE_OTHER] =
        "none of text, model, options or a rule that matched; see the rule changes and retag's version",
};
static const char *const SLOT_CHANGE_NAMES[SLOT_CHANGE_KINDS] = {"added", "removed", "moved", "relabelled"};

typedef void FindingWriter(Buffer *out, const Diff *diff, const Finding *finding);

/* Users' text must neither break a line nor send the terminal a command. */
static void add_plain(Buffer *out, const char *before, Str text, const char *after) {
    Buffer line = {0};
    for (size_t i = 0; i < text.size; i++)
        buffer_push(&line, (char)((unsigned char)text.data[i] < ' ' ? ' ' : text.data[i]));
    buffer_append(out, str_from(before));
    display_append(out, buffer_str(&line));
    buffer_append(out, str_from(after));
    VECTOR_FREE(line);
}

static Str intent_of(const Diff *diff, const Finding *finding, int side) {
    return legend_name(&diff->headers[side]->legend, NAMES_INTENTS, finding->what.items[side]);
}

static Str slot_of(const Diff *diff, const Finding *finding, int side) {
    return legend_name(&diff->headers[side]->legend, NAMES_SLOTS, finding->what.items[side]);
}

static Str reason_of(const Diff *diff, const Finding *finding, int side) {
    return legend_name(&diff->headers[side]->legend, NAMES_REASONS, finding->what.items[side]);
}

static bool is_raised(const Finding *finding) {
    return finding->what.items[NEW] != NONE;
}

static Str flag_of(const Diff *diff, const Finding *finding) {
    const int side = is_raised(finding) ? NEW : OLD;
    return legend_name(&diff->headers[side]->legend, NAMES_FLAGS, finding->what.items[side]);
}

static void write_rule_title(Buffer *out, const RuleChange *change) {
    add_plain(out, "rule ", change->name, " was ");
    buffer_append(out, str_from(RULE_CHANGE_NAMES[change->kind]));
    if (change->through.size > 0)
        add_plain(out, " through (?&", change->through, ")");
}

static void write_cause(Buffer *out, const Diff *diff, const Finding *finding) {
    if (finding->what.blame.cause == CAUSE_RULE)
        write_rule_title(out, &diff->rules.changes.items[finding->what.blame.change]);
    else
        buffer_append(out, str_from(CAUSE_PHRASES[finding->what.blame.cause]));
}

static void write_arrow(Buffer *out, Str from, Str to) {
    add_plain(out, "", from.size > 0 ? from : STR("(none)"), " -> ");
    add_plain(out, "", to.size > 0 ? to : STR("(none)"), "");
}

static void write_move(Buffer *out, const Diff *diff, const Finding *finding) {
    write_arrow(out, intent_of(diff, finding, OLD), intent_of(diff, finding, NEW));
}

static void write_reason(Buffer *out, const Diff *diff, const Finding *finding) {
    write_arrow(out, reason_of(diff, finding, OLD), reason_of(diff, finding, NEW));
    buffer_append(out, STR(": "));
    write_cause(out, diff, finding);
}

static void write_flag(Buffer *out, const Diff *diff, const Finding *finding) {
    add_plain(out, "", flag_of(diff, finding), is_raised(finding) ? " raised: " : " cleared: ");
    write_cause(out, diff, finding);
}

static void write_slot(Buffer *out, const Diff *diff, const Finding *finding) {
    add_plain(out, "", slot_of(diff, finding, finding->what.kind == SLOT_ADDED ? NEW : OLD), " ");
    buffer_append(out, str_from(SLOT_CHANGE_NAMES[finding->what.kind]));
    if (finding->what.kind == SLOT_RELABELLED)
        add_plain(out, " as ", slot_of(diff, finding, NEW), "");
}

static void write_example(Buffer *out, const DiffExample *example) {
    add_plain(out, "              ", example->id, example->text.size > 0 ? ": " : "");
    add_plain(out, "", example->text, "");
    if (example->values[OLD].size > 0)
        add_plain(out, "  [was \"", example->values[OLD], "\"]");
    if (example->values[NEW].size > 0 && !str_equal(example->values[NEW], example->text))
        add_plain(out, "  [now \"", example->values[NEW], "\"]");
    buffer_push(out, '\n');
}

static void write_omitted(Buffer *out, size_t count) {
    if (count > TEXT_LIMIT)
        buffer_printf(out, "  and %zu more\n", count - TEXT_LIMIT);
}

static void write_findings(Buffer *out, const char *title, const Diff *diff, const Findings *findings,
                           FindingWriter *write) {
    if (findings->list.count > 0)
        buffer_printf(out, "\n%s\n", title);
    for (size_t i = 0; i < MIN(findings->list.count, TEXT_LIMIT); i++) {
        const Finding *finding = &findings->list.items[i];
        buffer_printf(out, "%10" PRId64 "  ", finding->count);
        write(out, diff, finding);
        buffer_push(out, '\n');
        for (int e = 0; e < MIN(finding->count, DIFF_EXAMPLES); e++)
            write_example(out, &finding->examples[e]);
    }
    write_omitted(out, findings->list.count);
}

static void write_rule_changes(Buffer *out, const RuleDiff *rules) {
    if (rules->changes.count > 0)
        buffer_printf(out, "\nRule changes\n");
    for (size_t i = 0; i < MIN(rules->changes.count, TEXT_LIMIT); i++) {
        const RuleChange *change = &rules->changes.items[i];
        const bool same = str_equal(change->sources[OLD], change->sources[NEW]);
        buffer_printf(out, "  ");
        write_rule_title(out, change);
        for (int side = same; side < SIDES; side++)
            if (change->sources[side].size > 0)
                add_plain(out,
                          same          ? "\n      "
                          : side == OLD ? "\n    - "
                                        : "\n    + ",
                          change->sources[side], "");
        buffer_push(out, '\n');
    }
    write_omitted(out, rules->changes.count);
}

static void write_counts(Buffer *out, const char *noun, const PairCounts *counts) {
    buffer_printf(out,
                  "%" PRId64 " %s%s: %" PRId64 " changed (%.2f%% of the %" PRId64 " in both), %" PRId64
                  " added, %" PRId64 " removed\n",
                  counts->all[NEW], noun, plural(counts->all[NEW]), counts->changed,
                  pairs_changed_percent(counts), counts->paired, counts->all[NEW] - counts->paired,
                  counts->all[OLD] - counts->paired);
}

static bool has_any_call(const Diff *diff) {
    return diff->calls.counts.all[OLD] + diff->calls.counts.all[NEW] > 0;
}

void diff_write_text(Buffer *out, const Diff *diff) {
    const CallDiff *calls = &diff->calls;
    write_counts(out, "row", &diff->rows);
    if (has_any_call(diff))
        write_counts(out, "call", &calls->counts);
    write_findings(out, "Causes", diff, &diff->causes, write_cause);
    write_findings(out, "Intent moves", diff, &diff->moves, write_move);
    write_findings(out, "Slot changes", diff, &diff->slots, write_slot);
    write_findings(out, "Reason moves", diff, &calls->moves, write_reason);
    write_findings(out, "Flag changes", diff, &calls->flags, write_flag);
    write_rule_changes(out, &diff->rules);
}

static void add_rule_members(JsonWriter *json, const RuleChange *change) {
    json_put_text_or_null(json, "rule", change->name);
    json_put_text_or_null(json, "change", str_from(RULE_CHANGE_NAMES[change->kind]));
    json_put_text_or_null(json, "through", change->through);
    json_put_text_or_null(json, "old", change->sources[OLD]);
    json_put_text_or_null(json, "new", change->sources[NEW]);
}

static void add_cause_members(JsonWriter *json, const Diff *diff, const Finding *finding) {
    json_put_text_or_null(json, "cause", str_from(CAUSE_NAMES[finding->what.blame.cause]));
    if (finding->what.blame.cause == CAUSE_RULE)
        add_rule_members(json, &diff->rules.changes.items[finding->what.blame.change]);
}

static void add_move_members(JsonWriter *json, const Diff *diff, const Finding *finding) {
    json_put_text_or_null(json, "from", intent_of(diff, finding, OLD));
    json_put_text_or_null(json, "to", intent_of(diff, finding, NEW));
}

static void add_slot_members(JsonWriter *json, const Diff *diff, const Finding *finding) {
    json_put_text_or_null(json, "change", str_from(SLOT_CHANGE_NAMES[finding->what.kind]));
    json_put_text_or_null(json, "from", slot_of(diff, finding, OLD));
    json_put_text_or_null(json, "to", slot_of(diff, finding, NEW));
}

static void add_reason_members(JsonWriter *json, const Diff *diff, const Finding *finding) {
    json_put_text_or_null(json, "from", reason_of(diff, finding, OLD));
    json_put_text_or_null(json, "to", reason_of(diff, finding, NEW));
    add_cause_members(json, diff, finding);
}

static void add_flag_members(JsonWriter *json, const Diff *diff, const Finding *finding) {
    json_put_text(json, "flag", flag_of(diff, finding));
    json_put_text(json, "now", is_raised(finding) ? STR("raised") : STR("cleared"));
    add_cause_members(json, diff, finding);
}

typedef void MemberWriter(JsonWriter *json, const Diff *diff, const Finding *finding);

static void add_findings(JsonWriter *json, const char *key, const Diff *diff, const Findings *findings,
                         MemberWriter *add) {
    json_open(json, key, JSON_ARRAY);
    for (size_t i = 0; i < MIN(findings->list.count, JSON_LIMIT) && json_has_room(json); i++) {
        const Finding *finding = &findings->list.items[i];
        json_open(json, NULL, JSON_OBJECT);
        add(json, diff, finding);
        json_put_integer(json, "count", finding->count);
        json_open(json, "examples", JSON_ARRAY);
        for (int e = 0; e < MIN(finding->count, DIFF_EXAMPLES); e++) {
            const DiffExample *example = &finding->examples[e];
            json_open(json, NULL, JSON_OBJECT);
            json_put_text_or_null(json, "id", example->id);
            json_put_text_or_null(json, "text", example->text);
            json_put_text_or_null(json, "old", example->values[OLD]);
            json_put_text_or_null(json, "new", example->values[NEW]);
            json_close(json);
        }
        json_close(json);
        json_close(json);
    }
    json_close(json);
}

static void add_counts(JsonWriter *json, const char *key, const char *old_key, const PairCounts *counts) {
    json_put_integer(json, key, counts->all[NEW]);
    json_put_integer(json, old_key, counts->all[OLD]);
    json_put_integer(json, "paired", counts->paired);
    json_put_integer(json, "added", counts->all[NEW] - counts->paired);
    json_put_integer(json, "removed", counts->all[OLD] - counts->paired);
    json_put_integer(json, "changed", counts->changed);
}

static void add_calls(JsonWriter *json, const Diff *diff) {
    const CallDiff *calls = &diff->calls;
    json_open(json, "calls", JSON_OBJECT);
    add_counts(json, "calls", "old_calls", &calls->counts);
    json_put_integer(json, "reason_changed", calls->reason_changed);
    json_put_integer(json, "flags_changed", calls->flags_changed);
    json_close(json);
    add_findings(json, "reason_moves", diff, &calls->moves, add_reason_members);
    add_findings(json, "flag_changes", diff, &calls->flags, add_flag_members);
}

void diff_write_json(JsonWriter *json, const Diff *diff) {
    add_counts(json, "rows", "old_rows", &diff->rows);
    json_put_fixed(json, "changed_percent", pairs_changed_percent(&diff->rows), 4);
    json_put_integer(json, "intent_changed", diff->intent_changed);
    json_put_integer(json, "slots_changed", diff->slots_changed);
    add_findings(json, "causes", diff, &diff->causes, add_cause_members);
    add_findings(json, "intent_moves", diff, &diff->moves, add_move_members);
    add_findings(json, "slot_changes", diff, &diff->slots, add_slot_members);
    if (has_any_call(diff))
        add_calls(json, diff);
    json_open(json, "rule_changes", JSON_ARRAY);
    for (size_t i = 0; i < MIN(diff->rules.changes.count, JSON_LIMIT) && json_has_room(json); i++) {
        json_open(json, NULL, JSON_OBJECT);
        add_rule_members(json, &diff->rules.changes.items[i]);
        json_close(json);
    }
    json_close(json);
}
