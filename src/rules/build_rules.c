/* Adds the statements that hold a pattern, with the default and the tests. */
#include "rules/builder.h"
#include "rules/pattern.h"
#include "rules/prefilter.h"
#include "rules/script.h"
#include "rules/values.h"

enum { RULE_LIMIT = 100000 };

static Node *new_node(RuleSetBuilder *builder, Node node) {
    return arena_copy(&builder->scratch, &node, 1, sizeof node);
}

/* \A(?:pattern)\z */
static Node *anchored(RuleSetBuilder *builder, Node *pattern) {
    Node *end = new_node(builder, (Node){.kind = NODE_MARKER, .text = STR("\\z"), .wide_text = STR("\\z")});
    Node *group =
        new_node(builder, (Node){.kind = NODE_GROUP, .text = STR("(?:"), .child = pattern, .next = end});
    Node *start = new_node(
        builder, (Node){.kind = NODE_MARKER, .text = STR("\\A"), .wide_text = STR("\\A"), .next = group});
    return new_node(builder, (Node){.kind = NODE_SEQUENCE, .child = start});
}

/* The caller frees syntax->captures, also after a failure. */
static Pattern *compile(RuleSetBuilder *builder, const Statement *statement, Syntax *syntax) {
    arena_reset(&builder->scratch);
    Pattern *pattern = NULL;
    if (syntax_parse(syntax, statement->body, &builder->definitions, &builder->scratch, builder->error)) {
        if (statement->kind == STATEMENT_SHAPE)
            syntax->root = anchored(builder, syntax->root);
        pattern = pattern_compile(syntax, &builder->definitions, builder->error);
    }
    if (pattern == NULL)
        builder_locate(builder, statement, statement->body.data + syntax->error_offset);
    return pattern;
}

bool builder_add_definition(RuleSetBuilder *builder, const Statement *statement) {
    if (!builder_check_new_name(builder, statement))
        return false;
    Syntax syntax;
    Pattern *pattern = compile(builder, statement, &syntax);
    VECTOR_FREE(syntax.captures);
    if (pattern == NULL)
        return false;
    pattern_destroy(pattern);
    dict_add(&builder->definitions.names, statement->subject);
    VECTOR_PUSH(builder->definitions.patterns, statement->body);
    return true;
}

static int add_label(Dict *labels, IntVector *lines, Str label, int line) {
    const int id = dict_add(labels, label);
    if ((size_t)id == lines->count)
        VECTOR_PUSH(*lines, line);
    return id;
}

/* An intent rule keeps its unnamed groups, as clues; a slot rule its named ones. */
static void keep_groups(RuleSet *rules, const Rule *rule, const Syntax *syntax) {
    for (size_t i = 0; i < syntax->captures.count; i++) {
        const Reference *group = &syntax->captures.items[i];
        if (group->scope != 0 || (group->name.size > 0) != (rule->kind == RULE_SLOT))
            continue;
        const int label = rule->kind == RULE_SLOT
                              ? add_label(&rules->slots, &rules->slot_lines, group->name, rule->line)
                              : NONE;
        VECTOR_PUSH(rule->pattern->groups, (PatternGroup){(int)i + 1, label});
    }
}

/* `label` is that of the innermost slot group around `node`, or empty. */
static void note_list_uses(Values *values, const Syntax *syntax, const Node *node, Str label) {
    if (node->kind == NODE_LIST && label.size > 0)
        values_add_use(values, node->list, label);
    if (node->kind == NODE_GROUP && node->capture > 0) {
        const Reference *group = &syntax->captures.items[node->capture - 1];
        label = group->scope == 0 && group->name.size > 0 ? group->name : label;
    }
    for (const Node *child = node->child; child != NULL && node->kind != NODE_LOOK; child = child->next)
        note_list_uses(values, syntax, child, label);
}

bool builder_add_rule(RuleSetBuilder *builder, const Statement *statement) {
    RuleSet *rules = builder->rules;
    Rule rule = {.kind = RULE_SLOT,
                 .intent = NONE,
                 .cue = NONE,
                 .force = statement->force,
                 .line = statement->number,
                 .name = statement->name,
                 .source = str_trim(statement->line)};
    if (rules->rules.count == RULE_LIMIT)
        return FAIL_AT(builder, statement, rule.source,
                       "more than %d rules; put words that share a pattern into a list", RULE_LIMIT);
    if (rule.name.size == 0)
        rule.name = arena_printf(&rules->arena, "%s:%d", rules->files.names.items[0].data, rule.line);
    else if (dict_find(&builder->rule_names, rule.name) != NONE)
        return FAIL_AT(builder, statement, rule.name,
                       "another rule is named \"%.*s\"; give each its own name", STR_BRIEF(rule.name));
    dict_add(&builder->rule_names, rule.name);
    if (statement->kind == STATEMENT_INTENT) {
        rule.kind = RULE_INTENT;
        rule.intent = add_label(&rules->intents, &rules->intent_lines, statement->subject, rule.line);
    } else if (statement->kind == STATEMENT_SHAPE) {
        rule.kind = RULE_SHAPE;
        rule.force = FORCE_VETO;
        rule.shaped = statement->subject;
        VECTOR_PUSH(rules->shapes, (int)rules->rules.count);
    } else if (statement->kind == STATEMENT_CUE) {
        rule.kind = RULE_CUE;
        rule.cue = dict_find(&rules->cues, statement->subject);
    }
    if (!builder_bind_options(builder, statement, &rule))
        return false;

    Syntax syntax;
    rule.pattern = compile(builder, statement, &syntax);
    if (rule.pattern != NULL) {
        prefilter_add(rules->prefilter, &syntax, &builder->scratch);
        if (rule.kind != RULE_CUE)
            keep_groups(rules, &rule, &syntax);
        if (rule.kind == RULE_SLOT && rule.force != FORCE_VETO)
            note_list_uses(rules->values, &syntax, syntax.root, STR(""));
        builder->last_rule = (int)rules->rules.count;
        VECTOR_PUSH(rules->rules, rule);
    }
    VECTOR_FREE(syntax.captures);
    if (rule.pattern != NULL && rule.kind == RULE_SLOT && rule.pattern->groups.count == 0)
        return FAIL_AT(builder, statement, statement->body,
                       "a slot rule needs a named group; put (?<label>...) around the slot's text");
    return rule.pattern != NULL;
}

bool builder_add_default(RuleSetBuilder *builder, const Statement *statement) {
    RuleSet *rules = builder->rules;
    Str intent = statement->body;
    if (rules->default_intent != NONE)
        return FAIL_AT(builder, statement, intent, "a second `default`; keep one");
    if (intent.size > 2 && str_starts_with(intent, "\"") && str_ends_with(intent, "\""))
        intent = str_slice(intent, 1, intent.size - 1);
    rules->default_intent = add_label(&rules->intents, &rules->intent_lines, intent, statement->number);
    return true;
}

static bool check_script(RuleSetBuilder *builder, const Statement *statement) {
    Script script = {0};
    const bool ok = script_parse(&script, statement->body, builder->rules, builder->error) ||
                    builder_locate(builder, statement, script.fault);
    script_free(&script);
    return ok;
}

bool builder_add_test(RuleSetBuilder *builder, const Statement *statement) {
    RuleSet *rules = builder->rules;
    if (builder->last_rule == NONE && builder->last_flag == NONE)
        return FAIL_AT(builder, statement, str_trim(statement->line),
                       "this test follows no rule; put it right below an intent rule, a slot rule, a shape, "
                       "a cue or a flag");
    const Rule *rule = builder->last_rule != NONE ? &rules->rules.items[builder->last_rule] : NULL;
    const RuleTest test = {.rule = builder->last_rule,
                           .flag = builder->last_flag,
                           .line = statement->number,
                           .should_match = statement->kind == STATEMENT_YES,
                           .is_call = rule == NULL || rule->kind == RULE_CUE || rule_needs_call(rule),
                           .text = statement->body};
    VECTOR_PUSH(rules->tests, test);
    return !test.is_call || check_script(builder, statement);
}
