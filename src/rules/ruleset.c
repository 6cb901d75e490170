/* Builds a rule set from the statements of a rule file. Lists come first, then definitions, then
 * rules, so a rule may stand above what it calls. */
#include "base/document.h"
#include "base/file.h"
#include "rules/pattern.h"
#include "rules/prefilter.h"
#include "rules/statement.h"
#include "rules/values.h"

enum { FILE_LIMIT = 256 << 20, RULE_LIMIT = 100000 };

typedef struct {
    RuleSet *rules;
    const RuleFiles *carried; /* where list files come from; NULL for the disk */
    VECTOR(Statement) statements;
    Definitions definitions;
    Dict rule_names;
    Arena scratch;
    int last_rule; /* the rule that a test would belong to */
    Error *error;
} RuleSetBuilder;

/* Puts file, line and column before the error's message. */
static bool locate(RuleSetBuilder *builder, const Statement *statement, const char *place) {
    const int column = 1 + utf8_length((Str){statement->line.data, (size_t)(place - statement->line.data)});
    return FAIL_WITHIN(builder->error, "%s:%d:%d: ", builder->rules->path, statement->number, column);
}

#define FAIL_AT(builder, statement, place, ...) \
    (error_set((builder)->error, STATUS_FAILED, __VA_ARGS__), locate(builder, statement, (place).data))

static Str keep_file(RuleSet *rules, Str name, Str content) {
    VECTOR_PUSH(rules->files.names, arena_str(&rules->arena, name));
    VECTOR_PUSH(rules->files.contents, arena_str(&rules->arena, content));
    return VECTOR_LAST(rules->files.contents);
}

static bool read_file(RuleSet *rules, const char *path, Str name, Str *content, Error *error) {
    Buffer bytes = {0};
    Buffer text = {0};
    const bool ok =
        file_read(path, FILE_LIMIT, &bytes, error) && document_decode(buffer_str(&bytes), path, &text, error);
    if (ok)
        *content = keep_file(rules, name, buffer_str(&text));
    VECTOR_FREE(bytes);
    VECTOR_FREE(text);
    return ok;
}

static bool read_list_file(RuleSetBuilder *builder, Str name, Str *content) {
    const RuleFiles *carried = builder->carried;
    if (carried == NULL) {
        char *path = path_beside(builder->rules->path, name);
        const bool ok = read_file(builder->rules, path, name, content, builder->error);
        free(path);
        return ok;
    }
    for (size_t i = 1; i < carried->names.count; i++)
        if (str_equal(carried->names.items[i], name)) {
            *content = keep_file(builder->rules, name, carried->contents.items[i]);
            return true;
        }
    return FAIL(builder->error, "the list file %.*s is not among the stored files", STR_BRIEF(name));
}

static bool add_entry(RuleSetBuilder *builder, int list, Str entry) {
    const size_t arrow = str_search(entry, "=>");
    const Str words = str_trim(str_slice(entry, 0, arrow));
    const Str value = str_trim(str_after(entry, MIN(arrow + 2, entry.size)));
    if (arrow < entry.size && (words.size == 0 || value.size == 0 || str_search(value, "=>") < value.size))
        return FAIL(builder->error,
                    "`=>` stands between one entry and its value; write it like `nyc => new york`");
    if (utf8_length(value) > LIST_ENTRY_LIMIT)
        return FAIL(builder->error, "a value is longer than %d characters; shorten it", LIST_ENTRY_LIMIT);
    if (value.size > 0)
        values_add_entry(builder->rules->values, list, words, value);
    return lists_add_entry(builder->rules->lists, list, words, builder->error);
}

static bool add_file_entries(RuleSetBuilder *builder, const Statement *statement, int list) {
    Str rest;
    if (!read_list_file(builder, statement->body, &rest))
        return locate(builder, statement, statement->body.data);
    int number = 1;
    for (Str line; str_next_piece(&rest, '\n', &line); number++) {
        const Str entry = str_trim(line);
        if (!str_is(entry, "#") && !str_starts_with(entry, "# ") && !add_entry(builder, list, entry))
            return FAIL_WITHIN(builder->error, "%.*s:%d: ", STR_BRIEF(statement->body), number);
    }
    return true;
}

static bool check_new_name(RuleSetBuilder *builder, const Statement *statement) {
    const Str name = statement->subject;
    if (lists_find(builder->rules->lists, name) == NONE &&
        dict_find(&builder->definitions.names, name) == NONE)
        return true;
    return FAIL_AT(builder, statement, name,
                   "there is already a list or definition \"%.*s\"; rename one, or merge them",
                   STR_BRIEF(name));
}

static bool add_list(RuleSetBuilder *builder, const Statement *statement) {
    if (!check_new_name(builder, statement))
        return false;
    const int list = lists_declare(builder->rules->lists, statement->subject);
    if (statement->from_file)
        return add_file_entries(builder, statement, list);
    for (Str rest = statement->body, entry; str_next_piece(&rest, '|', &entry);)
        if (!add_entry(builder, list, entry))
            return locate(builder, statement, str_trim(entry).data);
    return true;
}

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
        locate(builder, statement, statement->body.data + syntax->error_offset);
    return pattern;
}

static bool add_definition(RuleSetBuilder *builder, const Statement *statement) {
    if (!check_new_name(builder, statement))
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

static bool add_rule(RuleSetBuilder *builder, const Statement *statement) {
    RuleSet *rules = builder->rules;
    Rule rule = {.kind = RULE_SLOT,
                 .intent = NONE,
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
    }

    Syntax syntax;
    rule.pattern = compile(builder, statement, &syntax);
    if (rule.pattern != NULL) {
        const Required required = required_derive(&syntax, &builder->scratch);
        prefilter_add(rules->prefilter, &required);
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

static bool add_default(RuleSetBuilder *builder, const Statement *statement) {
    RuleSet *rules = builder->rules;
    Str intent = statement->body;
    if (rules->default_intent != NONE)
        return FAIL_AT(builder, statement, intent, "a second `default`; keep one");
    if (intent.size > 2 && str_starts_with(intent, "\"") && str_ends_with(intent, "\""))
        intent = str_slice(intent, 1, intent.size - 1);
    rules->default_intent = add_label(&rules->intents, &rules->intent_lines, intent, statement->number);
    return true;
}

static bool add_test(RuleSetBuilder *builder, const Statement *statement) {
    if (builder->last_rule == NONE)
        return FAIL_AT(
            builder, statement, str_trim(statement->line),
            "this test follows no rule; put it right below an intent rule, a slot rule or a shape");
    VECTOR_PUSH(builder->rules->tests, (RuleTest){builder->last_rule, statement->number,
                                                  statement->kind == STATEMENT_YES, statement->body});
    return true;
}

static bool add_statements(RuleSetBuilder *builder) {
    static const struct {
        int pass;
        bool (*add)(RuleSetBuilder *, const Statement *);
    } STEPS[] = {
        [STATEMENT_LIST] = {0, add_list},       [STATEMENT_DEFINE] = {1, add_definition},
        [STATEMENT_INTENT] = {2, add_rule},     [STATEMENT_SLOT] = {2, add_rule},
        [STATEMENT_DEFAULT] = {2, add_default}, [STATEMENT_YES] = {2, add_test},
        [STATEMENT_NO] = {2, add_test},         [STATEMENT_SHAPE] = {2, add_rule},
    };
    for (int pass = 0; pass < 3; pass++)
        for (size_t i = 0; i < builder->statements.count; i++) {
            const Statement *statement = &builder->statements.items[i];
            if (STEPS[statement->kind].add != add_test)
                builder->last_rule = NONE;
            if (STEPS[statement->kind].pass == pass && !STEPS[statement->kind].add(builder, statement))
                return false;
        }
    return true;
}

static bool read_statements(RuleSetBuilder *builder, Str rest) {
    int number = 1;
    for (Str line; str_next_piece(&rest, '\n', &line); number++) {
        Statement statement;
        if (str_trim(line).size == 0 || str_starts_with(str_trim(line), "#"))
            continue;
        if (!statement_parse(&statement, line, number, builder->error))
            return locate(builder, &statement, statement.fault);
        VECTOR_PUSH(builder->statements, statement);
    }
    return true;
}

static RuleSet *create(const char *path) {
    RuleSet *rules = NEW(RuleSet);
    rules->path = arena_str(&rules->arena, str_from(path)).data;
    rules->default_intent = NONE;
    rules->lists = lists_create();
    rules->values = values_create();
    rules->prefilter = prefilter_create();
    return rules;
}

/* Destroys `rules` on failure. */
static RuleSet *build(RuleSet *rules, Str source, const RuleFiles *carried, Error *error) {
    RuleSetBuilder builder = {.rules = rules,
                              .carried = carried,
                              .definitions.lists = rules->lists,
                              .last_rule = NONE,
                              .error = error};
    if (read_statements(&builder, source) && add_statements(&builder)) {
        prefilter_finish(rules->prefilter, dict_count(lists_names(rules->lists)));
    } else {
        ruleset_destroy(rules);
        rules = NULL;
    }
    VECTOR_FREE(builder.statements);
    VECTOR_FREE(builder.definitions.patterns);
    dict_free(&builder.definitions.names);
    dict_free(&builder.rule_names);
    arena_free(&builder.scratch);
    return rules;
}

RuleSet *ruleset_load(const char *path, Error *error) {
    RuleSet *rules = create(path);
    Str source = STR("");
    if (path == NULL || read_file(rules, path, str_from(path_name(path)), &source, error))
        return build(rules, source, NULL, error);
    ruleset_destroy(rules);
    return NULL;
}

RuleSet *ruleset_restore(const RuleFiles *files, Error *error) {
    if (files->names.count == 0)
        return ruleset_load(NULL, error);
    RuleSet *rules = create(files->names.items[0].data);
    return build(rules, keep_file(rules, files->names.items[0], files->contents.items[0]), files, error);
}

void ruleset_destroy(RuleSet *rules) {
    if (rules == NULL)
        return;
    for (size_t i = 0; i < rules->rules.count; i++)
        pattern_destroy(rules->rules.items[i].pattern);
    VECTOR_FREE(rules->rules);
    VECTOR_FREE(rules->shapes);
    VECTOR_FREE(rules->tests);
    VECTOR_FREE(rules->files.names);
    VECTOR_FREE(rules->files.contents);
    VECTOR_FREE(rules->intent_lines);
    VECTOR_FREE(rules->slot_lines);
    dict_free(&rules->intents);
    dict_free(&rules->slots);
    lists_destroy(rules->lists);
    values_destroy(rules->values);
    prefilter_destroy(rules->prefilter);
    arena_free(&rules->arena);
    free(rules);
}

uint64_t ruleset_hash(const RuleSet *rules) {
    uint64_t hash = 0;
    for (size_t i = 0; i < rules->files.names.count; i++)
        hash = str_hash(rules->files.contents.items[i], str_hash(rules->files.names.items[i], hash));
    return hash;
}

void ruleset_list_labels(const RuleSet *rules, Force force, Dict *intents, Dict *slots) {
    for (size_t i = 0; i < rules->rules.count; i++) {
        const Rule *rule = &rules->rules.items[i];
        if (rule->force == force && rule->kind == RULE_INTENT)
            dict_add(intents, dict_key(&rules->intents, rule->intent));
        for (size_t g = 0; rule->force == force && rule->kind == RULE_SLOT && g < rule->pattern->groups.count;
             g++)
            dict_add(slots, dict_key(&rules->slots, rule->pattern->groups.items[g].label));
    }
    if (force == FORCE_FOR && rules->default_intent != NONE)
        dict_add(intents, dict_key(&rules->intents, rules->default_intent));
}
