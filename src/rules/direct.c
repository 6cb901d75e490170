#include "rules/direct.h"

enum { TRY_LIMIT = 4096 }; /* of one search; past it, PCRE2 decides whether to give up */

typedef struct {
    const Move *moves;
    const unsigned char *text; /* folded, and then zeros */
    const unsigned char *symbols;
    int size;
    const ListHits *lists;
    int tries_left;
    int end, marked; /* of the match */
    struct {
        int number, at;
    } marks[DIRECT_MOVE_LIMIT + 1]; /* the captures' ends on the way being tried */
} DirectWalk;

static bool walk_on(DirectWalk *walk, const Move *move, int at, int marked);

static inline bool can_start(const DirectWalk *walk, int move, int at) {
    return symbol_set_has(&walk->moves[move].first, walk->symbols[at]);
}

static inline bool try_move(DirectWalk *walk, int move, int at, int marked) {
    return can_start(walk, move, at) && walk_on(walk, &walk->moves[move], at, marked);
}

static inline bool look_holds(DirectWalk *walk, const Move *look, int at, int marked) {
    return try_move(walk, look->other, at, marked) != look->flag;
}

static inline bool run_takes(DirectWalk *walk, const Move *run, int at, int marked) {
    return (run->characters[walk->text[at] / 64] >> walk->text[at] % 64 & 1) != 0 &&
           (run->other == NONE || look_holds(walk, &walk->moves[run->other], at, marked));
}

/* Normal text holds only the characters from the space to the tilde. */
static inline bool takes_anything(const Move *run) {
    return run->characters[0] == UINT64_MAX << ' ' && run->characters[1] == UINT64_MAX >> 1 &&
           run->other == NONE;
}

static bool follow_run(DirectWalk *walk, const Move *run, int at, int marked) {
    const int least = at + run->least;
    const int most = MIN(at + run->most, walk->size);
    const int goal = run->flag ? MIN(least, most) : most;
    at = takes_anything(run) ? goal : at;
    while (at < goal && run_takes(walk, run, at, marked))
        at++;
    for (; at >= least; at += run->flag ? 1 : -1) {
        if (try_move(walk, run->next, at, marked))
            return true;
        if (run->flag && (at == most || !run_takes(walk, run, at, marked)))
            break;
    }
    return false;
}

/* The longest entry comes first. */
static bool follow_list(DirectWalk *walk, const Move *move, int at, int marked) {
    const ListHit *hits = walk->lists->hits.items;
    for (int i = walk->lists->longest.items[at] - 1; i >= 0 && hits[i].bytes.start == at; i--)
        if (hits[i].list == move->number && try_move(walk, move->next, hits[i].bytes.end, marked))
            return true;
    return false;
}

/* Whether the rest of the pattern matches from `at` on, where the move can start. */
static bool walk_on(DirectWalk *walk, const Move *move, int at, int marked) {
    for (bool holds = --walk->tries_left > 0; holds;) {
        walk->marks[marked].number = move->mark;
        walk->marks[marked].at = at;
        marked += move->mark != 0;
        int next = move->next;
        if (move->kind == MOVE_LETTERS) {
            uint64_t letters = 0;
            memcpy(&letters, walk->text + at, sizeof letters);
            if ((letters & move->mask) != move->letters)
                return false;
            at += move->number;
        } else if (move->kind == MOVE_FORK) {
            const bool first = can_start(walk, next, at);
            if ((first & can_start(walk, move->other, at)) && walk_on(walk, &walk->moves[next], at, marked))
                return true;
            next = can_start(walk, move->other, at) ? move->other : next;
        } else if (move->kind == MOVE_LIST) {
            return follow_list(walk, move, at, marked);
        } else if (move->kind == MOVE_DONE) {
            walk->end = at;
            walk->marked = marked;
            return true;
        } else if (move->kind == MOVE_RUN) {
            return follow_run(walk, move, at, marked);
        } else if (move->kind == MOVE_LOOK    ? !look_holds(walk, move, at, marked)
                   : move->kind == MOVE_START ? at > 0
                                              : (at -= move->number) < 0) {
            return false;
        }
        holds = can_start(walk, next, at);
        move = &walk->moves[next];
    }
    return false;
}

/* The start of the first match, or NONE. */
static int find_match(DirectWalk *walk, const DirectSearch *search) {
    const int last = walk->moves->kind == MOVE_START ? MIN(search->starts.end, 0) : search->starts.end;
    for (int at = search->starts.start; search->places == NULL && at <= last; at++)
        if (try_move(walk, 0, at, 0))
            return at;
    for (size_t i = 0; search->places != NULL && i < search->places->count; i++) {
        const int at = search->places->items[i];
        if ((at >= search->starts.start) & (at <= last) && try_move(walk, 0, at, 0))
            return at;
    }
    return NONE;
}

/* Whole vectors at a time, into the text's padding. */
void direct_find_symbols(unsigned char *restrict symbols, const Text *text) {
    const unsigned char *restrict folded = (const unsigned char *)text->folded.items;
    symbols[0] = folded[0];
    for (size_t block = 0; block < text->folded.count; block += TEXT_PADDING)
        for (size_t i = block; i < block + TEXT_PADDING; i++) {
            const unsigned char c = folded[i];
            const bool word = ((unsigned char)(c - '0') < 10) | ((unsigned char)(c - 'a') < 26) | (c == '_');
            symbols[i + 1] = (unsigned char)(folded[i + 1] | (word ? AFTER_WORD : 0));
        }
}

DirectResult direct_search(const Move *moves, const DirectSearch *search) {
    DirectWalk walk; /* its marks are written before they are read */
    walk.moves = moves;
    walk.text = (const unsigned char *)search->text->folded.items;
    walk.symbols = search->symbols;
    walk.size = (int)search->text->folded.count;
    walk.lists = search->lists;
    walk.tries_left = TRY_LIMIT;
    const int start = find_match(&walk, search);
    if (walk.tries_left <= 0)
        return DIRECT_TOO_SLOW;
    if (start == NONE)
        return DIRECT_NO_MATCH;
    memset(search->ends, 0, (size_t)search->end_count * sizeof *search->ends);
    search->ends[0] = (size_t)start;
    search->ends[1] = (size_t)walk.end;
    for (int i = 0; i < walk.marked; i++)
        search->ends[walk.marks[i].number] = (size_t)walk.marks[i].at;
    return DIRECT_MATCH;
}
