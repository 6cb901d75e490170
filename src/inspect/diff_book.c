#include "inspect/diff_book.h"

/* Takes the name of the next (?&name) or (?P>name) off `rest`. */
static bool next_call(Str *rest, Str *name) {
    for (size_t at; (at = str_search(*rest, "(?")) < rest->size;) {
        *rest = str_after(*rest, at + 2);
        const size_t start = str_starts_with(*rest, "&") ? 1 : str_starts_with(*rest, "P>") ? 2 : 0;
        if (start > 0) {
            *name = str_slice(*rest, start, str_find(*rest, ')'));
            return true;
        }
    }
    return false;
}

static uint64_t meaning_of_name(const RuleBook *book, Str name) {
    const size_t id = (size_t)dict_find(&book->definitions, name);
    return id < book->meanings.count ? book->meanings.items[id] : 0;
}

static uint64_t meaning_of(const RuleBook *book, Str text) {
    uint64_t hash = str_hash(text, 0);
    for (Str name; next_call(&text, &name);) {
        const uint64_t called = meaning_of_name(book, name);
        hash = str_hash(STR_OF(called), hash);
    }
    return hash;
}

static void add_definition(RuleBook *book, const Statement *statement, const ResultHeader *header) {
    uint64_t meaning = meaning_of(book, statement->body);
    for (size_t i = 1; statement->from_file && i < header->rule_file_names.count; i++)
        if (str_search(statement->body, header->rule_file_names.items[i].data) < statement->body.size)
            meaning = str_hash(header->rule_file_contents.items[i], meaning);
    if ((size_t)dict_add(&book->definitions, statement->subject) == book->meanings.count)
        VECTOR_PUSH(book->meanings, meaning);
}

/* A line that this release cannot parse still counts by its text. */
static void add_entry(RuleBook *book, Str name, Str source) {
    RuleEntry entry = {name,           source,        .meaning = meaning_of(book, source), .partner = NONE,
                       .change = NONE, .relies = NONE};
    Error unused;
    statement_parse(&entry.statement, source, 0, &unused);
    const char *fault = NULL;
    if (entry.statement.kind == STATEMENT_CUE)
        dict_add(&book->cues, entry.statement.subject);
    if (entry.statement.kind == STATEMENT_FLAG)
        conditions_parse(&entry.conditions, entry.statement.body, &book->cues, &fault, &unused);
    VECTOR_PUSH(book->entries, entry);
}

void rule_book_read(RuleBook *book, const ResultHeader *header, Arena *arena) {
    VECTOR(Statement) statements = {0};
    Dict sources = {0};
    Str rest = header->rule_file_contents.count > 0 ? header->rule_file_contents.items[0] : STR("");
    Str line;
    for (size_t i = 0; i < header->rule_sources.count; i++)
        dict_add(&sources, header->rule_sources.items[i]);
    for (int number = 1; str_next_piece(&rest, '\n', &line); number++) {
        Statement statement;
        Error unused;
        line = str_trim(line);
        if (line.size > 0 && line.data[0] != '#' && dict_find(&sources, line) == NONE &&
            statement_parse(&statement, line, number, &unused))
            VECTOR_PUSH(statements, statement);
    }
    /* A definition may call any list, but only earlier definitions. */
    for (int lists = 1; lists >= 0; lists--)
        for (size_t i = 0; i < statements.count; i++)
            if (statements.items[i].kind == (lists ? STATEMENT_LIST : STATEMENT_DEFINE))
                add_definition(book, &statements.items[i], header);
    for (; book->rules < header->rule_sources.count; book->rules++)
        add_entry(book, result_names(header, NAMES_RULES)->items[book->rules],
                  header->rule_sources.items[book->rules]);
    for (size_t i = 0; i < statements.count; i++) {
        const Statement *s = &statements.items[i];
        if (s->kind != STATEMENT_LIST && s->kind != STATEMENT_DEFINE && s->kind != STATEMENT_YES &&
            s->kind != STATEMENT_NO)
            add_entry(book, arena_printf(arena, "%s:%d", header->rule_file_names.items[0].data, s->number),
                      s->line);
    }
    dict_free(&sources);
    VECTOR_FREE(statements);
}

void rule_book_free(RuleBook *book) {
    for (size_t i = 0; i < book->entries.count; i++)
        VECTOR_FREE(book->entries.items[i].conditions);
    dict_free(&book->cues);
    VECTOR_FREE(book->entries);
    VECTOR_FREE(book->meanings);
    dict_free(&book->definitions);
}

Str rule_books_changed_call(const RuleBook books[SIDES], Str source) {
    for (Str name; next_call(&source, &name);)
        if (meaning_of_name(&books[OLD], name) != meaning_of_name(&books[NEW], name))
            return name;
    return STR("");
}

bool names_include(Str list, Str name) {
    for (Str item; name.size > 0 && str_next_piece(&list, '|', &item);) {
        item = str_trim(item);
        const bool quoted = item.size > 1 && str_starts_with(item, "\"");
        if (str_equal_caseless(str_slice(item, quoted, item.size - quoted), name))
            return true;
    }
    return false;
}

bool statement_names_speaker(const Statement *statement, Str speaker) {
    return statement->kind == STATEMENT_SPEAKER &&
           (names_include(statement->subject, speaker) || names_include(statement->body, speaker));
}
