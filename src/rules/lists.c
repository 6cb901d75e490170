#include "rules/lists.h"

/* Says that the path to a trie node spells an entry of a list. */
typedef struct {
    int list;
    int next;     /* the node's next EntryEnding, or NONE */
    Str spelling; /* the entry's normal form; empty if that is its folded form */
} EntryEnding;

typedef struct {
    int first_ending;
    bool has_children;
} TrieNode;

struct Lists {
    Dict names;
    VECTOR(ListShape) shapes;
    Dict edges; /* an edge's id is that of the node it leads to */
    VECTOR(TrieNode) nodes;
    VECTOR(EntryEnding) endings;
    Arena spellings;
    Text entry;
    Buffer key;
};

Lists *lists_create(void) {
    return NEW(Lists);
}

void lists_destroy(Lists *lists) {
    if (lists == NULL)
        return;
    dict_free(&lists->names);
    dict_free(&lists->edges);
    VECTOR_FREE(lists->shapes);
    VECTOR_FREE(lists->nodes);
    VECTOR_FREE(lists->endings);
    VECTOR_FREE(lists->key);
    arena_free(&lists->spellings);
    text_free(&lists->entry);
    free(lists);
}

int lists_declare(Lists *lists, Str name) {
    VECTOR_PUSH(lists->shapes, (ListShape){0});
    return dict_add(&lists->names, name);
}

int lists_find(const Lists *lists, Str name) {
    return dict_find(&lists->names, name);
}

const Dict *lists_names(const Lists *lists) {
    return &lists->names;
}

ListShape lists_shape(const Lists *lists, int list) {
    return lists->shapes.items[list];
}

/* The edge from `parent` by a token. It records whether a space comes before the token. */
static Str edge_key(Buffer *key, int parent, const Text *text, int token) {
    if (parent == NONE)
        return text_key(text, token);
    const Token *tokens = text->tokens.items;
    key->count = 0;
    buffer_push(key, (char)(tokens[token - 1].bytes.end < tokens[token].bytes.start));
    buffer_append_bytes(key, &parent, sizeof parent);
    buffer_append(key, text_key(text, token));
    return buffer_str(key);
}

static void add_ending(Lists *lists, int node, int list, Str spelling) {
    int *first = &lists->nodes.items[node].first_ending;
    for (int i = *first; i != NONE; i = lists->endings.items[i].next)
        if (lists->endings.items[i].list == list && str_equal(lists->endings.items[i].spelling, spelling))
            return;
    const EntryEnding ending = {list, *first,
                                spelling.size > 0 ? arena_str(&lists->spellings, spelling) : spelling};
    *first = (int)lists->endings.count;
    VECTOR_PUSH(lists->endings, ending);
}

bool lists_add_entry(Lists *lists, int list, Str entry, Error *error) {
    Text *text = &lists->entry;
    text_set(text, entry);
    const Str normal = buffer_str(&text->normal);
    const int length = utf8_length(normal);
    if (length > LIST_ENTRY_LIMIT)
        return FAIL(error,
                    "a list entry is longer than %d characters; put each entry on its own line, or separate "
                    "them with |",
                    LIST_ENTRY_LIMIT);
    if (length == 0)
        return true;

    ListShape *shape = &lists->shapes.items[list];
    size_t start = 0;
    shape->longest = MAX(shape->longest, length);
    shape->most_tokens = MAX(shape->most_tokens, text_length(text));
    shape->open_start |= unicode_class(utf8_next(normal, &start)) == CHARACTER_OTHER;
    shape->open_end |= unicode_class(utf8_before(normal, normal.size)) == CHARACTER_OTHER;

    int node = NONE;
    for (int token = 0; token < text_length(text); token++) {
        if (node != NONE)
            lists->nodes.items[node].has_children = true;
        node = dict_add(&lists->edges, edge_key(&lists->key, node, text, token));
        if ((size_t)node == lists->nodes.count)
            VECTOR_PUSH(lists->nodes, (TrieNode){NONE, false});
    }
    add_ending(lists, node, list, str_equal(normal, buffer_str(&text->folded)) ? STR("") : normal);
    return true;
}

static void add_hits(const Lists *lists, int node, const Text *text, Range tokens, ListHits *found) {
    const Token *first = &text->tokens.items[tokens.start];
    const Token *last = &text->tokens.items[tokens.end - 1];
    const Range bytes = {first->bytes.start, last->bytes.end};
    const Str normal = str_slice(buffer_str(&text->normal), (size_t)bytes.start, (size_t)bytes.end);
    const Str folded = str_slice(buffer_str(&text->folded), (size_t)first->key.start, (size_t)last->key.end);
    for (int i = lists->nodes.items[node].first_ending; i != NONE; i = lists->endings.items[i].next) {
        const EntryEnding *ending = &lists->endings.items[i];
        const bool same_case = str_equal(normal, ending->spelling.size > 0 ? ending->spelling : folded);
        VECTOR_PUSH(found->hits, (ListHit){ending->list, bytes, same_case});
        found->last.items[ending->list] = bytes.start;
        found->longest.items[bytes.start] = (int)found->hits.count;
    }
}

static int find_root(const Lists *lists, Str word, WordNumber number, ListHits *found) {
    ListRoot *root = &found->roots[word_place(number)];
    if (root->word != number)
        *root = (ListRoot){number, dict_find(&lists->edges, word)};
    return root->node;
}

static void forget_hits(const Lists *lists, const Text *text, ListHits *found) {
    if (found->roots == NULL)
        found->roots = NEW_ARRAY(ListRoot, LEXICON_WORDS);
    while (found->last.count < lists->shapes.count)
        VECTOR_PUSH(found->last, NONE);
    for (size_t i = 0; i < found->hits.count; i++) {
        found->last.items[found->hits.items[i].list] = NONE;
        found->longest.items[found->hits.items[i].bytes.start] = 0;
    }
    found->hits.count = 0;
    if (found->longest.count <= text->normal.count)
        VECTOR_ZERO(found->longest, text->normal.count + 1);
}

void lists_scan(const Lists *lists, const Text *text, const WordNumber *numbers, ListHits *found) {
    forget_hits(lists, text, found);
    for (int start = 0; lists->nodes.count > 0 && start < text_length(text); start++) {
        int node = find_root(lists, text_key(text, start), numbers[start], found);
        for (int end = start + 1; node != NONE; end++) {
            add_hits(lists, node, text, (Range){start, end}, found);
            node = end < text_length(text) && lists->nodes.items[node].has_children
                       ? dict_find(&lists->edges, edge_key(&found->key, node, text, end))
                       : NONE;
        }
    }
}

void list_hits_free(ListHits *found) {
    VECTOR_FREE(found->hits);
    VECTOR_FREE(found->longest);
    free(found->roots);
    VECTOR_FREE(found->last);
    VECTOR_FREE(found->key);
}

bool list_hits_contain(const ListHits *found, int list, Range bytes, bool match_case) {
    for (int i = found->longest.items[bytes.start] - 1; i >= 0; i--) {
        const ListHit *hit = &found->hits.items[i];
        if (hit->bytes.start != bytes.start)
            break;
        if (hit->list == list && (bytes.end == NONE || hit->bytes.end == bytes.end) &&
            (hit->same_case || !match_case))
            return true;
    }
    return false;
}
