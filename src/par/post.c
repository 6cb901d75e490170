#include "par/post.h"

#include "base/pulse.h"

struct Post {
    Buffer *outgoing; /* by rank: each letter's size, and then its bytes */
    int ranks;
    size_t bytes; /* in this round */
};

void post_send(Post *post, uint64_t address, Str letter) {
    Buffer *bag = &post->outgoing[address % (uint64_t)post->ranks];
    buffer_append(bag, STR_OF(letter.size));
    buffer_append(bag, letter);
    post->bytes += letter.size;
}

static bool deliver(const Correspondent *correspondent, Str bag, Error *error) {
    for (size_t size = 0; bag.size > 0; bag = str_after(bag, sizeof size + size)) {
        memcpy(&size, bag.data, sizeof size);
        if (!correspondent->read(correspondent->context, (Str){bag.data + sizeof size, size}, error))
            return false;
    }
    return true;
}

/* Every round ends with a wait for the slowest rank, so several ranks make theirs long. */
static bool write_round(const Correspondent *correspondent, Post *post, bool *more, Error *error) {
    enum { ROUND_BYTES = 3 << 20, ROUND_WRITES = 8 };
    bool ok = true;
    post->bytes = 0;
    for (int i = 0; ok && *more && post->bytes < ROUND_BYTES && i < (post->ranks > 1 ? ROUND_WRITES : 1); i++)
        ok = correspondent->write(correspondent->context, post, more, error);
    return ok;
}

bool post_run(const Correspondent *correspondent, const Par *par, Error *error) {
    enum { BUSY, FAILED, NEWS_COUNT };
    Post post = {.ranks = par_size(par)};
    Buffer incoming = {0};
    bool ok = true;
    bool more = true;
    for (int64_t news[NEWS_COUNT] = {[BUSY] = 1}; news[BUSY] > 0 && news[FAILED] == 0; pulse_beat()) {
        post.outgoing = par_bags(par);
        ok = ok && write_round(correspondent, &post, &more, error);
        news[BUSY] = more;
        news[FAILED] = !ok;
        par_rest(par);
        par_sum(par, news, NEWS_COUNT);
        par_exchange(par, post.outgoing, &incoming);
        ok = ok && (news[FAILED] > 0 || deliver(correspondent, buffer_str(&incoming), error));
    }
    par_rest(par);
    VECTOR_FREE(incoming);
    return par_agree(par, ok, error);
}
