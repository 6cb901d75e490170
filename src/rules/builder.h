/* What the steps that turn statements into a rule set share. Only ruleset.c runs them. */
#ifndef RETAG_RULES_BUILDER_H
#define RETAG_RULES_BUILDER_H

#include "rules/statement.h"
#include "rules/syntax.h"

typedef struct {
    RuleSet *rules;
    const RuleFiles *carried; /* where list files come from; NULL for the disk */
    VECTOR(Statement) statements;
    Definitions definitions;
    Dict rule_names;
    Arena scratch;
    int last_rule, last_flag; /* what a test would belong to, or NONE */
    Error *error;
} RuleSetBuilder;

/* Puts file, line and column before the error's message, and yields false. */
bool builder_locate(RuleSetBuilder *builder, const Statement *statement, const char *place);

#define FAIL_AT(builder, statement, place, ...)               \
    (error_set((builder)->error, STATUS_FAILED, __VA_ARGS__), \
     builder_locate(builder, statement, (place).data))

/* Both add to RuleSet.files, and give the copy of the content that is kept there. */
Str builder_keep_file(RuleSet *rules, Str name, Str content);
bool builder_read_file(RuleSet *rules, const char *path, Str name, Str *content, Error *error);

typedef bool BuilderStep(RuleSetBuilder *builder, const Statement *statement);

BuilderStep builder_check_new_name; /* of a list or a definition */

/* build_lists.c */
BuilderStep builder_add_list;

/* build_types.c */
BuilderStep builder_add_type;

/* build_rules.c */
BuilderStep builder_add_definition, builder_add_rule, builder_add_default, builder_add_test;

/* build_calls.c. A rule's [speaker=...] is declared after every `speaker` line, and before any rule is added.
 */
BuilderStep builder_add_speaker, builder_add_filler, builder_add_flag;
BuilderStep builder_declare_cue, builder_declare_party;
bool builder_bind_options(RuleSetBuilder *builder, const Statement *statement, Rule *rule);

#endif
