#include "rules/builder.h"

#include "base/document.h"
#include "base/file.h"

enum { FILE_LIMIT = 256 << 20 };

bool builder_locate(RuleSetBuilder *builder, const Statement *statement, const char *place) {
    return FAIL_WITHIN(builder->error, "%s:%d:%d: ", builder->rules->path, statement->number,
                       statement_column(statement, place));
}

Str builder_keep_file(RuleSet *rules, Str name, Str content) {
    VECTOR_PUSH(rules->files.names, arena_str(&rules->arena, name));
    VECTOR_PUSH(rules->files.contents, arena_str(&rules->arena, content));
    return VECTOR_LAST(rules->files.contents);
}

bool builder_read_file(RuleSet *rules, const char *path, Str name, Str *content, Error *error) {
    Buffer bytes = {0};
    Buffer text = {0};
    const bool ok =
        file_read(path, FILE_LIMIT, &bytes, error) && document_decode(buffer_str(&bytes), path, &text, error);
    if (ok)
        *content = builder_keep_file(rules, name, buffer_str(&text));
    VECTOR_FREE(bytes);
    VECTOR_FREE(text);
    return ok;
}

bool builder_check_new_name(RuleSetBuilder *builder, const Statement *statement) {
    const Str name = statement->subject;
    if (lists_find(builder->rules->lists, name) == NONE &&
        dict_find(&builder->definitions.names, name) == NONE)
        return true;
    return FAIL_AT(builder, statement, name,
                   "there is already a list or definition \"%.*s\"; rename one, or merge them",
                   STR_BRIEF(name));
}
