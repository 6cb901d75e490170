/* Adds `list` statements, and the files that they name. */
#include "base/file.h"
#include "rules/builder.h"
#include "rules/values.h"

static bool read_list_file(RuleSetBuilder *builder, Str name, Str *content) {
    const RuleFiles *carried = builder->carried;
    if (carried == NULL) {
        char *path = path_beside(builder->rules->path, name);
        const bool ok = builder_read_file(builder->rules, path, name, content, builder->error);
        free(path);
        return ok;
    }
    for (size_t i = 1; i < carried->names.count; i++)
        if (str_equal(carried->names.items[i], name)) {
            *content = builder_keep_file(builder->rules, name, carried->contents.items[i]);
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
        return builder_locate(builder, statement, statement->body.data);
    int number = 1;
    for (Str line; str_next_piece(&rest, '\n', &line); number++) {
        const Str entry = str_trim(line);
        if (!str_is(entry, "#") && !str_starts_with(entry, "# ") && !add_entry(builder, list, entry))
            return FAIL_WITHIN(builder->error, "%.*s:%d: ", STR_BRIEF(statement->body), number);
    }
    return true;
}

bool builder_add_list(RuleSetBuilder *builder, const Statement *statement) {
    if (!builder_check_new_name(builder, statement))
        return false;
    const int list = lists_declare(builder->rules->lists, statement->subject);
    if (statement->from_file)
        return add_file_entries(builder, statement, list);
    for (Str rest = statement->body, entry; str_next_piece(&rest, '|', &entry);)
        if (!add_entry(builder, list, entry))
            return builder_locate(builder, statement, str_trim(entry).data);
    return true;
}
