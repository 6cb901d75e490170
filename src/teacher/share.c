#include "teacher/share.h"

#include "base/log.h"
#include "base/stop.h"

enum { TEXTS_A_TURN = 128 }; /* for each rank */

static bool encode_in_turns(Encoder *encoder, const StrVector *texts, float *vectors, const Par *par,
                            Error *error) {
    const size_t width = (size_t)encoder_width(encoder);
    const size_t ranks = (size_t)par_size(par);
    const size_t rank = (size_t)par_rank(par);
    float *mine = NEW_ARRAY(float, TEXTS_A_TURN *width);
    Buffer all = {0};
    Progress progress = progress_start("encoding", "texts", (int64_t)texts->count);
    size_t done = 0;
    while (done < texts->count && par_agree(par, stop_check(error), error)) {
        const size_t turn = MIN(texts->count - done, TEXTS_A_TURN * ranks);
        const size_t first = turn * rank / ranks;
        const size_t count = turn * (rank + 1) / ranks - first;
        encoder_run(encoder, texts->items + done + first, count, mine);
        par_gather(par, (Str){(const char *)mine, count * width * sizeof *mine}, &all);
        memory_copy(vectors + done * width, all.items, all.count);
        done += turn;
        progress_update(&progress, (int64_t)done);
    }
    VECTOR_FREE(all);
    free(mine);
    return done == texts->count;
}

bool teacher_encode(Encoder *encoder, const Str *texts, size_t count, float *vectors, const Par *par,
                    Error *error) {
    const size_t width = (size_t)encoder_width(encoder);
    Dict distinct = {0};
    for (size_t i = 0; i < count; i++)
        dict_add(&distinct, texts[i]);
    const bool ok = encode_in_turns(encoder, &distinct.keys, vectors, par, error);
    /* A text's number is at most its place, so going backwards overwrites no vector that is still needed. */
    for (size_t i = count; ok && i-- > 0;)
        memmove(vectors + i * width, vectors + (size_t)dict_find(&distinct, texts[i]) * width,
                width * sizeof *vectors);
    dict_free(&distinct);
    return ok;
}

bool teacher_encode_cached(Encoder *encoder, TeacherCache *cache, const Dict *texts, float *vectors,
                           const Par *par, Error *error) {
    const size_t width = (size_t)encoder_width(encoder);
    const int known = dict_count(&cache->texts);
    for (int id = 0; id < dict_count(texts); id++)
        dict_add(&cache->texts, dict_key(texts, id));
    const StrVector *all = &cache->texts.keys;
    VECTOR_RESIZE(cache->vectors, all->count * width);
    const bool ok = encode_in_turns(
        encoder, &(StrVector){.items = all->items + known, .count = all->count - (size_t)known},
        cache->vectors.items + (size_t)known * width, par, error);
    for (int id = 0; ok && id < dict_count(texts); id++)
        memory_copy(vectors + (size_t)id * width,
                    cache->vectors.items + (size_t)dict_find(&cache->texts, dict_key(texts, id)) * width,
                    width * sizeof *vectors);
    dict_clear(&cache->texts);
    cache->vectors.count = 0;
    for (int id = 0; ok && id < dict_count(texts); id++) {
        dict_add(&cache->texts, dict_key(texts, id));
        VECTOR_APPEND(cache->vectors, vectors + (size_t)id * width, width);
    }
    return ok;
}

void teacher_cache_free(TeacherCache *cache) {
    dict_free(&cache->texts);
    VECTOR_FREE(cache->vectors);
}
