#include "topics/sample.h"

#include "base/counter.h"

/* It also orders bare lots. */
static int compare_lots(const void *a, const void *b) {
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void keep_lowest(Reservoir *reservoir) {
    VECTOR_SORT(reservoir->drawn, compare_lots);
    for (; reservoir->drawn.count > SAMPLE_PASSAGES; reservoir->drawn.count--) {
        reservoir->bar = VECTOR_LAST(reservoir->drawn).lot;
        free(VECTOR_LAST(reservoir->drawn).text);
    }
}

void reservoir_add(Reservoir *reservoir, uint64_t lot, int source, Str passage) {
    VECTOR_PUSH(reservoir->drawn, (DrawnPassage){lot, source, str_copy(passage), passage.size});
    if (reservoir->drawn.count >= SAMPLE_PASSAGES + SAMPLE_PASSAGES / 4)
        keep_lowest(reservoir);
}

void reservoir_free(Reservoir *reservoir) {
    for (size_t i = 0; i < reservoir->drawn.count; i++)
        free(reservoir->drawn.items[i].text);
    VECTOR_FREE(reservoir->drawn);
}

/* Collective. The highest lot that the sample takes, by bisection, so that no rank holds all the lots. */
static uint64_t find_last_lot(const Reservoir *reservoir, const Par *par) {
    uint64_t last = 0;
    for (uint64_t bit = UINT64_C(1) << 63; bit > 0; bit >>= 1) {
        int64_t under = 0;
        for (size_t i = 0; i < reservoir->drawn.count; i++)
            under += reservoir->drawn.items[i].lot < (last | bit);
        par_sum(par, &under, 1);
        last |= under < SAMPLE_PASSAGES ? bit : 0;
    }
    return last;
}

static void add_passage(TopicSample *sample, const DrawnPassage *drawn, Str wording, Period period) {
    const int specimen = dict_add(&sample->wordings, wording);
    if (specimen == sample_size(sample))
        VECTOR_PUSH(sample->specimens,
                    (Specimen){.text = arena_str(&sample->arena, (Str){drawn->text, drawn->size})});
    sample->specimens.items[specimen].counts[period]++;
    sample->totals[period]++;
    if (period == PERIOD_EARLIER)
        VECTOR_PUSH(sample->earlier, (EarlierPassage){specimen, drawn->source});
}

void sample_merge(TopicSample *sample, Reservoir *reservoir, Period period, const Par *par) {
    Buffer mine = {0};
    Buffer all = {0};
    const uint64_t last = find_last_lot(reservoir, par);
    for (size_t i = 0; i < reservoir->drawn.count; i++) {
        const DrawnPassage *drawn = &reservoir->drawn.items[i];
        if (drawn->lot <= last) {
            buffer_append(&mine, STR_OF(*drawn));
            buffer_append_bytes(&mine, drawn->text, drawn->size);
        }
    }
    par_gather(par, buffer_str(&mine), &all);
    VECTOR_FREE(mine);

    VECTOR(DrawnPassage) taken = {0};
    for (size_t at = 0; at < all.count; at += sizeof(DrawnPassage) + VECTOR_LAST(taken).size) {
        VECTOR_APPEND(taken, all.items + at, 1);
        VECTOR_LAST(taken).text = all.items + at + sizeof(DrawnPassage);
    }
    VECTOR_SORT(taken, compare_lots);
    PassageWords split = {0};
    for (size_t i = 0; i < taken.count; i++) {
        passage_split(&split, (Str){taken.items[i].text, taken.items[i].size});
        if (split.words.count > 0)
            add_passage(sample, &taken.items[i], buffer_str(&split.text), period);
    }
    passage_words_free(&split);
    VECTOR_FREE(taken);
    VECTOR_FREE(all);
}

void sample_shuffle(TopicSample *sample) {
    const int count = sample_size(sample);
    const Specimen *old = ARENA_VECTOR(&sample->arena, sample->specimens);
    int64_t *hashes = NEW_ARRAY(int64_t, count + 1);
    int *numbers = NEW_ARRAY(int, count + 1);
    for (int i = 0; i < count; i++)
        hashes[i] = (int64_t)(str_hash(dict_key(&sample->wordings, i), 0) >> 1);
    int *order = counts_rank(hashes, (size_t)count);
    Dict wordings = {0};
    for (int i = 0; i < count; i++) {
        numbers[order[i]] = dict_add(&wordings, dict_key(&sample->wordings, order[i]));
        sample->specimens.items[i] = old[order[i]];
    }
    for (size_t i = 0; i < sample->earlier.count; i++)
        sample->earlier.items[i].specimen = numbers[sample->earlier.items[i].specimen];
    dict_free(&sample->wordings);
    sample->wordings = wordings;
    free(order);
    free(numbers);
    free(hashes);
}

float sample_share_of_calls(const TopicSample *sample) {
    int calls = 0;
    for (int i = 0; i < sample_size(sample); i++)
        calls += str_count(sample->specimens.items[i].text, PASSAGE_SEPARATOR) > 0;
    return (float)calls / (float)sample_size(sample);
}

void sample_free(TopicSample *sample) {
    dict_free(&sample->wordings);
    VECTOR_FREE(sample->specimens);
    VECTOR_FREE(sample->earlier);
    arena_free(&sample->arena);
}
