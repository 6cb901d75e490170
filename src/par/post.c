#include "par/post.h"

#include "base/pulse.h"

struct Post {
    Buffer *outgoing; /* by rank: each letter's size, and then its bytes */
    int ranks;
};

void post_send(Post *post, uint64_t address, Str letter) {
    Buffer *bag = &post->outgoing[address % (uint64_t)post->ranks];
    buffer_append(bag, STR_OF(letter.size));
    buffer_append(bag, letter);
}

static bool deliver(const Correspondent *correspondent, Str bag, Error *error) {
    for (size_t size = 0; bag.size > 0; bag = str_after(bag, sizeof size + size)) {
        memcpy(&size, bag.data, sizeof size);
        if (!correspondent->read(correspondent->context, (Str){bag.data + sizeof size, size}, error))
            return false;
    }
    return true;
}

bool post_run(const Correspondent *correspondent, const Par *par, Error *error) {
    enum { BUSY, FAILED, NEWS_COUNT };
    Post post = {.ranks = par_size(par)};
    Buffer incoming = {0};
    bool ok = true;
    bool more = true;
    for (int64_t news[NEWS_COUNT] = {[BUSY] = 1}; news[BUSY] > 0 && news[FAILED] == 0; pulse_beat()) {
        post.outgoing = par_bags(par);
        ok = !more || correspondent->write(correspondent->context, &post, &more, error);
        par_rest(par);
        par_exchange(par, post.outgoing, &incoming);
        ok = ok && deliver(correspondent, buffer_str(&incoming), error);
        news[BUSY] = more;
        news[FAILED] = !ok;
        par_rest(par);
        par_sum(par, news, NEWS_COUNT);
    }
    VECTOR_FREE(incoming);
    return par_agree(par, ok, error);
}
