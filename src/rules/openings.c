#include "rules/openings.h"

enum { LETTERS = sizeof(uint32_t), OPENING_LIMIT = 64, WORDS_AT_ONCE = 16 };

/* One way through the part of a pattern that has been read. */
typedef struct {
    uint32_t letters;
    int count;
    bool at_boundary; /* before the first letter */
} OpeningWay;

typedef VECTOR(OpeningWay) OpeningWays;

typedef struct {
    Openings found;
    bool unknown;
} OpeningSearch;

static void add_word(OpeningSearch *search, OpeningWay way) {
    search->unknown |= !way.at_boundary || unicode_class((int32_t)(way.letters & 0xFF)) != CHARACTER_WORD ||
                       search->found.words.count == OPENING_LIMIT;
    if (search->unknown)
        return;
    const WordOpening word = {way.letters, UINT32_MAX >> 8 * (LETTERS - way.count)};
    for (size_t i = 0; i < search->found.words.count; i++)
        if (search->found.words.items[i].letters == word.letters &&
            search->found.words.items[i].mask == word.mask)
            return;
    VECTOR_PUSH(search->found.words, word);
}

static void end_ways(OpeningSearch *search, OpeningWays *ways) {
    for (size_t i = 0; i < ways->count; i++)
        add_word(search, ways->items[i]);
    ways->count = 0;
}

/* Each way goes on with any of the characters, and ends there if there are several. */
static void read_character(OpeningSearch *search, OpeningWays *ways, Str choices) {
    if (choices.size == 0 || !utf8_is_ascii(choices)) {
        end_ways(search, ways);
        return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < ways->count; i++)
        for (size_t c = 0; c < choices.size; c++) {
            OpeningWay way = ways->items[i];
            way.letters |= (uint32_t)ascii_lower(choices.data[c]) << 8 * way.count++;
            if (way.count == LETTERS || choices.size > 1)
                add_word(search, way);
            else
                ways->items[kept++] = way;
        }
    ways->count = kept;
}

static void read_list(OpeningSearch *search, OpeningWays *ways, int list) {
    for (size_t i = 0; i < ways->count; i++)
        if (ways->items[i].count == 0)
            VECTOR_PUSH(search->found.lists, list);
        else
            add_word(search, ways->items[i]);
    ways->count = 0;
}

static void read_node(OpeningSearch *search, OpeningWays *ways, const Node *node);

/* A choice, or a repeat: one round, or perhaps none. Nothing is known after a round that may come again. */
static void read_branches(OpeningSearch *search, OpeningWays *ways, const Node *node) {
    OpeningWays all = {0};
    OpeningWays branch = {0};
    if (node->kind == NODE_REPEAT && node->least == 0)
        VECTOR_APPEND(all, ways->items, ways->count);
    for (const Node *child = node->child; child != NULL; child = child->next) {
        branch.count = 0;
        VECTOR_APPEND(branch, ways->items, ways->count);
        read_node(search, &branch, child);
        if ((node->kind == NODE_REPEAT && node->most > 1) || all.count > OPENING_LIMIT)
            end_ways(search, &branch);
        VECTOR_APPEND(all, branch.items, branch.count);
    }
    VECTOR_FREE(branch);
    VECTOR_FREE(*ways);
    *ways = all;
}

static void read_node(OpeningSearch *search, OpeningWays *ways, const Node *node) {
    if (ways->count == 0 || search->unknown)
        return;
    const char literal = (char)node->code;
    switch (node->kind) {
    case NODE_LITERAL:
        read_character(search, ways, (Str){&literal, node->code < 0x80});
        break;
    case NODE_CLASS:
        read_character(search, ways, node->digits_only ? STR("0123456789") : node->members);
        break;
    case NODE_BOUNDARY:
    case NODE_MARKER:
        for (OpeningWay *way = ways->items; way < ways->items + ways->count; way++)
            way->at_boundary |=
                way->count == 0 && (node->kind == NODE_BOUNDARY ? !node->negated : str_is(node->text, "^"));
        break;
    case NODE_LOOK:
        break;
    case NODE_SEQUENCE:
    case NODE_GROUP:
        for (const Node *child = node->child; child != NULL; child = child->next)
            read_node(search, ways, child);
        break;
    case NODE_CHOICE:
    case NODE_REPEAT:
        read_branches(search, ways, node);
        break;
    case NODE_LIST:
        read_list(search, ways, node->list);
        break;
    default:
        end_ways(search, ways);
    }
}

Openings openings_derive(const Node *root) {
    OpeningSearch search = {0};
    OpeningWays ways = {0};
    VECTOR_PUSH(ways, (OpeningWay){0});
    read_node(&search, &ways, root);
    end_ways(&search, &ways);
    VECTOR_FREE(ways);
    search.found.lists.count = ints_sort_unique(search.found.lists.items, search.found.lists.count);
    if (search.unknown)
        openings_free(&search.found);
    return search.found;
}

void openings_free(Openings *openings) {
    VECTOR_FREE(openings->lists);
    VECTOR_FREE(openings->words);
}

void opening_finder_set(OpeningFinder *finder, const Text *text, const ListHits *lists) {
    finder->text = text;
    finder->lists = lists;
    finder->known = NULL;
    finder->word_starts.count = 0;
}

void opening_finder_free(OpeningFinder *finder) {
    VECTOR_FREE(finder->word_starts);
    VECTOR_FREE(finder->letters);
    VECTOR_FREE(finder->places);
}

/* In ASCII, a word starts where a token does, or after a clitic's apostrophe. */
static void list_words(OpeningFinder *finder) {
    const Text *text = finder->text;
    const unsigned char *folded = (const unsigned char *)text->folded.items;
    VECTOR_RESIZE(finder->word_starts, text->tokens.count);
    VECTOR_ZERO(finder->letters, ROUND_UP(text->tokens.count, WORDS_AT_ONCE));
    for (int token = 0; token < text_length(text); token++) {
        const Range bytes = text->tokens.items[token].bytes;
        const int start = MIN(bytes.start + (folded[bytes.start] == '\''), bytes.end - 1);
        uint32_t letters = 0;
        for (int i = 0; i < LETTERS; i++)
            letters |= (uint32_t)folded[start + i] << 8 * i;
        finder->word_starts.items[token] = start;
        finder->letters.items[token] = letters;
    }
}

/* A fixed number of words at once stay in vector registers while the openings pass. */
static void add_word_places(OpeningFinder *finder, const Openings *openings) {
    typedef uint32_t Lanes __attribute__((vector_size(16)));
    enum { LANES = sizeof(Lanes) / sizeof(uint32_t), VECTORS = WORDS_AT_ONCE / LANES };
    if (finder->word_starts.count == 0)
        list_words(finder);
    int *places = finder->places.items;
    size_t count = 0;
    for (size_t first = 0; first < finder->word_starts.count; first += WORDS_AT_ONCE) {
        Lanes letters[VECTORS];
        Lanes fits[VECTORS] = {0};
        memcpy(letters, finder->letters.items + first, sizeof letters);
        for (const WordOpening *opening = openings->words.items;
             opening < openings->words.items + openings->words.count; opening++)
            for (int v = 0; v < VECTORS; v++)
                fits[v] |= (Lanes)((letters[v] & opening->mask) == opening->letters);
        Lanes bits = {0};
        for (int v = 0; v < VECTORS; v++)
            bits |= fits[v] & (Lanes){1, 2, 4, 8} << LANES * v;
        for (uint32_t words = bits[0] | bits[1] | bits[2] | bits[3]; words != 0; words &= words - 1)
            places[count++] = finder->word_starts.items[first + (size_t)__builtin_ctz(words)];
    }
    finder->places.count = count;
}

static void find_places(OpeningFinder *finder, const Openings *openings) {
    const ListHits *lists = finder->lists;
    IntVector *places = &finder->places;
    VECTOR_RESERVE(*places, finder->text->tokens.count + lists->hits.count + 1);
    places->count = 0;
    if (openings->words.count > 0)
        add_word_places(finder, openings);
    for (size_t i = 0; i < openings->lists.count; i++)
        for (size_t hit = 0; hit < lists->hits.count; hit++) {
            places->items[places->count] = lists->hits.items[hit].bytes.start;
            places->count += lists->hits.items[hit].list == openings->lists.items[i];
        }
    if (openings->lists.count + (openings->words.count > 0) > 1)
        places->count = ints_sort_unique(places->items, places->count);
    finder->known = openings;
}

const IntVector *opening_finder_places(OpeningFinder *finder, const Openings *openings) {
    if (openings->words.count > 0 ? !finder->text->ascii : openings->lists.count == 0)
        return NULL;
    if (finder->known != openings)
        find_places(finder, openings);
    return &finder->places;
}

bool opening_finder_narrow(OpeningFinder *finder, const Openings *openings, Range *starts) {
    if (opening_finder_places(finder, openings) != NULL) {
        const int *first = finder->places.items;
        if (finder->places.count == 0 || VECTOR_LAST(finder->places) < starts->start)
            return false;
        for (size_t count = finder->places.count; count > 1; count -= count / 2)
            first += count / 2 * (first[count / 2 - 1] < starts->start);
        *starts = (Range){*first, MIN(starts->end, VECTOR_LAST(finder->places))};
    }
    return starts->start <= starts->end;
}
