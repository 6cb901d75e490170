/* Builds a rule set from the statements of a rule file. Names are declared in earlier passes than those
 * that use them, so a line may stand above what it calls. */
#include "base/file.h"
#include "rules/builder.h"
#include "rules/pattern.h"
#include "rules/prefilter.h"
#include "rules/values.h"

enum { PASSES = 3 };

static BuilderStep *const STEPS[][PASSES] = {
    [STATEMENT_LIST] = {builder_add_list, NULL, NULL},
    [STATEMENT_DEFINE] = {NULL, builder_add_definition, NULL},
    [STATEMENT_INTENT] = {NULL, builder_declare_party, builder_add_rule},
    [STATEMENT_SLOT] = {NULL, builder_declare_party, builder_add_rule},
    [STATEMENT_SHAPE] = {NULL, NULL, builder_add_rule},
    [STATEMENT_DEFAULT] = {NULL, NULL, builder_add_default},
    [STATEMENT_YES] = {NULL, NULL, builder_add_test},
    [STATEMENT_NO] = {NULL, NULL, builder_add_test},
    [STATEMENT_SPEAKER] = {builder_add_speaker, NULL, NULL},
    [STATEMENT_FILLER] = {NULL, NULL, builder_add_filler},
    [STATEMENT_CUE] = {builder_declare_cue, builder_declare_party, builder_add_rule},
    [STATEMENT_FLAG] = {NULL, NULL, builder_add_flag},
    [STATEMENT_TYPE] = {NULL, NULL, builder_add_type},
};

static bool add_statements(RuleSetBuilder *builder) {
    for (int pass = 0; pass < PASSES; pass++)
        for (size_t i = 0; i < builder->statements.count; i++) {
            const Statement *statement = &builder->statements.items[i];
            BuilderStep *step = STEPS[statement->kind][pass];
            if (step != builder_add_test)
                builder->last_rule = builder->last_flag = NONE;
            if (step != NULL && !step(builder, statement))
                return false;
        }
    return true;
}

static int compare_flag_lines(const void *a, const void *b) {
    const FlagLine *first = a;
    const FlagLine *second = b;
    return first->flag != second->flag ? COMPARE(first->flag, second->flag)
                                       : COMPARE(first->line, second->line);
}

static bool read_statements(RuleSetBuilder *builder, Str rest) {
    int number = 1;
    for (Str line; str_next_piece(&rest, '\n', &line); number++) {
        Statement statement;
        if (str_trim(line).size == 0 || str_starts_with(str_trim(line), "#"))
            continue;
        if (!statement_parse(&statement, line, number, builder->error))
            return builder_locate(builder, &statement, statement.fault);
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
                              .last_flag = NONE,
                              .error = error};
    if (read_statements(&builder, source) && add_statements(&builder)) {
        VECTOR_SORT(rules->flag_lines, compare_flag_lines);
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
    if (path == NULL || builder_read_file(rules, path, str_from(path_name(path)), &source, error))
        return build(rules, source, NULL, error);
    ruleset_destroy(rules);
    return NULL;
}

RuleSet *ruleset_restore(const RuleFiles *files, Error *error) {
    if (files->names.count == 0)
        return ruleset_load(NULL, error);
    RuleSet *rules = create(files->names.items[0].data);
    return build(rules, builder_keep_file(rules, files->names.items[0], files->contents.items[0]), files,
                 error);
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
    dict_free(&rules->cues);
    dict_free(&rules->flags);
    dict_free(&rules->fillers);
    dict_free(&rules->speakers);
    VECTOR_FREE(rules->parties);
    VECTOR_FREE(rules->flag_lines);
    VECTOR_FREE(rules->mentions);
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
