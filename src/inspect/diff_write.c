/* A diff as text for people and as JSON for programs. */
#include <inttypes.h>

#include "base/log.h"
#include "inspect/diff.h"

enum { TEXT_LIMIT = 10, JSON_LIMIT = 100 }; /* entries of a list */

static const char *const CAUSE_NAMES[CAUSE_COUNT] = {"text", "rule", "model", "options", "other"};
static const char *const CAUSE_PHRASES[CAUSE_COUNT] = {
    [CAUSE_TEXT] = "the text changed",
    [CAUSE_MODEL] = "the model changed",
    [CAUSE_OPTIONS] = "an option changed",
    [CAUSE_OTHER] =
        "none of text, model, options or a rule that matched; see the rule changes and retag's version",
};
static const char *const SLOT_CHANGE_NAMES[SLOT_CHANGE_KINDS] = {"added", "removed", "moved", "relabelled"};

typedef void FindingWriter(Buffer *out, const Diff *diff, const Finding *finding);

/* Users' text must neither break a line nor send the terminal a command. */
static void add_plain(Buffer *out, const char *before, Str text, const char *after) {
    buffer_append(out, str_from(before));
    for (size_t i = 0; i < text.size; i++)
        buffer_push(out, (char)((unsigned char)text.data[i] < ' ' ? ' ' : text.data[i]));
    buffer_append(out, str_from(after));
}

static Str intent_of(const Diff *diff, const Finding *finding, int side) {
    return finding->items[side] != NONE ? dict_key(&diff->headers[side]->intents, finding->items[side])
                                        : (Str){0};
}

static Str slot_of(const Diff *diff, const Finding *finding, int side) {
    return finding->items[side] != NONE ? dict_key(&diff->headers[side]->slots, finding->items[side])
                                        : (Str){0};
}

static void write_rule_title(Buffer *out, const RuleChange *change) {
    add_plain(out, "rule ", change->name, " was ");
    buffer_append(out, str_from(RULE_CHANGE_NAMES[change->kind]));
    if (change->through.size > 0)
        add_plain(out, " through (?&", change->through, ")");
}

static void write_cause(Buffer *out, const Diff *diff, const Finding *finding) {
    if (finding->kind == CAUSE_RULE)
        write_rule_title(out, &diff->rules.changes.items[finding->items[0]]);
    else
        buffer_append(out, str_from(CAUSE_PHRASES[finding->kind]));
}

static void write_move(Buffer *out, const Diff *diff, const Finding *finding) {
    for (int side = 0; side < SIDES; side++)
        add_plain(out, side == NEW ? " -> " : "",
                  finding->items[side] != NONE ? intent_of(diff, finding, side) : STR("(none)"), "");
}

static void write_slot(Buffer *out, const Diff *diff, const Finding *finding) {
    add_plain(out, "", slot_of(diff, finding, finding->kind == SLOT_ADDED ? NEW : OLD), " ");
    buffer_append(out, str_from(SLOT_CHANGE_NAMES[finding->kind]));
    if (finding->kind == SLOT_RELABELLED)
        add_plain(out, " as ", slot_of(diff, finding, NEW), "");
}

static void write_example(Buffer *out, const DiffExample *example) {
    add_plain(out, "              ", example->id, ": ");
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

void diff_write_text(Buffer *out, const Diff *diff) {
    buffer_printf(out,
                  "%" PRId64 " row%s: %" PRId64 " changed (%.2f%% of the %" PRId64 " in both), %" PRId64
                  " added, %" PRId64 " removed\n",
                  diff->rows[NEW], plural(diff->rows[NEW]), diff->changed, diff_changed_percent(diff),
                  diff->paired, diff->rows[NEW] - diff->paired, diff->rows[OLD] - diff->paired);
    write_findings(out, "Causes", diff, &diff->causes, write_cause);
    write_findings(out, "Intent moves", diff, &diff->moves, write_move);
    write_findings(out, "Slot changes", diff, &diff->slots, write_slot);
    write_rule_changes(out, &diff->rules);
}

/* Empty text is null. */
static void add_member(Buffer *out, const char *name, Str text) {
    buffer_printf(out, "%s\"%s\":", VECTOR_LAST(*out) == '{' ? "" : ",", name);
    if (text.size > 0)
        buffer_append_json(out, text);
    else
        buffer_append(out, STR("null"));
}

static void add_rule_members(Buffer *out, const RuleChange *change) {
    add_member(out, "rule", change->name);
    add_member(out, "change", str_from(RULE_CHANGE_NAMES[change->kind]));
    add_member(out, "through", change->through);
    add_member(out, "old", change->sources[OLD]);
    add_member(out, "new", change->sources[NEW]);
}

static void add_cause_members(Buffer *out, const Diff *diff, const Finding *finding) {
    add_member(out, "cause", str_from(CAUSE_NAMES[finding->kind]));
    if (finding->kind == CAUSE_RULE)
        add_rule_members(out, &diff->rules.changes.items[finding->items[0]]);
}

static void add_move_members(Buffer *out, const Diff *diff, const Finding *finding) {
    add_member(out, "from", intent_of(diff, finding, OLD));
    add_member(out, "to", intent_of(diff, finding, NEW));
}

static void add_slot_members(Buffer *out, const Diff *diff, const Finding *finding) {
    add_member(out, "change", str_from(SLOT_CHANGE_NAMES[finding->kind]));
    add_member(out, "from", slot_of(diff, finding, OLD));
    add_member(out, "to", slot_of(diff, finding, NEW));
}

static void add_findings(Buffer *out, const char *name, const Diff *diff, const Findings *findings,
                         FindingWriter *add) {
    buffer_printf(out, ",\"%s\":[", name);
    for (size_t i = 0; i < MIN(findings->list.count, JSON_LIMIT); i++) {
        const Finding *finding = &findings->list.items[i];
        buffer_printf(out, "%s{", i > 0 ? "," : "");
        add(out, diff, finding);
        buffer_printf(out, ",\"count\":%" PRId64 ",\"examples\":[", finding->count);
        for (int e = 0; e < MIN(finding->count, DIFF_EXAMPLES); e++) {
            const DiffExample *example = &finding->examples[e];
            buffer_printf(out, "%s{", e > 0 ? "," : "");
            add_member(out, "id", example->id);
            add_member(out, "text", example->text);
            add_member(out, "old", example->values[OLD]);
            add_member(out, "new", example->values[NEW]);
            buffer_push(out, '}');
        }
        buffer_append(out, STR("]}"));
    }
    buffer_push(out, ']');
}

void diff_write_json(Buffer *out, const Diff *diff) {
    buffer_printf(out,
                  "{\"rows\":%" PRId64 ",\"old_rows\":%" PRId64 ",\"paired\":%" PRId64 ",\"added\":%" PRId64
                  ",\"removed\":%" PRId64,
                  diff->rows[NEW], diff->rows[OLD], diff->paired, diff->rows[NEW] - diff->paired,
                  diff->rows[OLD] - diff->paired);
    buffer_printf(out,
                  ",\"changed\":%" PRId64 ",\"changed_percent\":%.4f,\"intent_changed\":%" PRId64
                  ",\"slots_changed\":%" PRId64,
                  diff->changed, diff_changed_percent(diff), diff->intent_changed, diff->slots_changed);
    add_findings(out, "causes", diff, &diff->causes, add_cause_members);
    add_findings(out, "intent_moves", diff, &diff->moves, add_move_members);
    add_findings(out, "slot_changes", diff, &diff->slots, add_slot_members);
    buffer_printf(out, ",\"rule_changes\":[");
    for (size_t i = 0; i < MIN(diff->rules.changes.count, JSON_LIMIT); i++) {
        buffer_printf(out, "%s{", i > 0 ? "," : "");
        add_rule_members(out, &diff->rules.changes.items[i]);
        buffer_push(out, '}');
    }
    buffer_append(out, STR("]}\n"));
}
