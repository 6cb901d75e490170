#include "topics/phrases.h"

#include "base/counter.h"
#include "base/pulse.h"

enum { PHRASE_WORDS = 4, PHRASE_BYTES = 60, MINED_SPECIMENS = 256, PHRASES_A_TOPIC = 500 };

/* In other languages, such words lose only by being common to all topics. */
static const char FUNCTION_WORDS[] =
    " a about after again all also am an and any anything are as at be "
    "because been before being but by can can't "
    "could did didn't do does doesn't doing don't for from get getting give "
    "go going got had has hasn't have haven't "
    "having he hello her here hey hi him his how i i'd i'll i'm i've if im "
    "in into is isn't it it's its just know let "
    "like many may me might much my need no not now of oh ok okay on one or our "
    "please really s she should so some something "
    "still tell than that that's the their them then there there's these "
    "they this those to uh um us very want "
    "wanted was wasn't we well were what what's whats when where which "
    "while who why will with won't would yeah yes "
    "you you're your ";

/* These end a verb, as in `top up`, and say nothing alone. */
static const char PARTICLES[] = " back down off out up ";

static bool is_listed(Str word, const char *list) {
    const char *end = list + strlen(list);
    for (const char *at = list;
         word.size > 0 && (at = memmem(at, (size_t)(end - at), word.data, word.size)) != NULL; at++)
        if (at[-1] == ' ' && at[word.size] == ' ')
            return true;
    return false;
}

bool word_is_function(Str word) {
    return is_listed(word, FUNCTION_WORDS) || is_listed(word, PARTICLES);
}

Str specimen_turn(const TopicSample *sample, int specimen, int number) {
    Str rest = sample->specimens.items[specimen].text;
    PassageTurn turn = {0};
    for (int i = 0; i <= number; i++)
        passage_next_turn(&rest, &turn);
    return turn.text;
}

/* Steps through a passage's phrases, as ranges of its words. `words` starts as zeros. */
static bool next_phrase(const PassageWords *split, Range *words) {
    const PassageWord *all = split->words.items;
    for (; (size_t)words->start < split->words.count; words->end = ++words->start) {
        const int length = words->end - words->start;
        if ((size_t)words->end < split->words.count && !all[words->end].is_number &&
            (length == 0 || all[words->end].follows) && length < PHRASE_WORDS &&
            all[words->end].bytes.end - all[words->start].bytes.start <= PHRASE_BYTES) {
            words->end++;
            return true;
        }
    }
    return false;
}

static Str phrase_text(const PassageWords *split, Range words) {
    return passage_phrase(split, (size_t)words.start, (size_t)words.end - 1);
}

static void gather_candidates(PhraseIndex *index, const Topic *topic, const TopicSample *sample,
                              PassageWords *split) {
    Counter counter = {0};
    IntVector latest = {0}; /* by phrase: the member that had it */
    VECTOR_RESERVE(latest, 1);
    const int members = (int)topic->members.count;
    for (int m = 0; m < members; m += DIVIDE_UP(members, MINED_SPECIMENS)) {
        const Specimen *specimen = &sample->specimens.items[topic->members.items[m]];
        passage_split(split, specimen->text);
        for (Range words = {0}; next_phrase(split, &words);) {
            const size_t id = (size_t)counter_add(&counter, phrase_text(split, words), 0);
            if (id == latest.count)
                VECTOR_PUSH(latest, NONE);
            counter.counts.items[id] += latest.items[id] != m ? MIN(specimen_count(specimen), 2) : 0;
            latest.items[id] = m;
        }
    }
    int *order = counts_rank(counter.counts.items, counter.counts.count);
    for (size_t i = 0; i < MIN(counter.counts.count, PHRASES_A_TOPIC); i++)
        if (counter.counts.items[order[i]] >= MIN(counter.counts.items[order[0]], 2))
            dict_add(&index->texts, dict_key(&counter.keys, order[i]));
    free(order);
    VECTOR_FREE(latest);
    counter_free(&counter);
    pulse_beat();
}

static PhraseFacts describe_phrase(const PassageWords *split, Range words) {
    PhraseFacts facts = {.whole = true};
    int halves = 0;
    for (int i = words.start; i < words.end; i++) {
        const Str word = phrase_text(split, (Range){i, i + 1});
        const bool function = i == words.start ? word_is_function(word) : is_listed(word, FUNCTION_WORDS);
        halves += function ? 0 : split->words.items[i].unspaced ? 1 : 2;
        facts.whole &= !function || (i > words.start && i < words.end - 1);
    }
    facts.content = halves / 2;
    return facts;
}

/* `latest` has the place of each phrase's latest use, from 1. */
static void index_specimen(PhraseIndex *index, const PassageWords *split, float weight, size_t *latest) {
    const size_t start = index->uses.count;
    VECTOR_PUSH(index->starts, start);
    for (Range words = {0}; next_phrase(split, &words);) {
        const int id = dict_find(&index->texts, phrase_text(split, words));
        if (id == NONE)
            continue;
        const PassageWord *first = &split->words.items[words.start];
        const PhraseUse use = {id, first->turn, first->weight * first->weight};
        if (latest[id] == 0)
            index->facts.items[id] = describe_phrase(split, words);
        if (latest[id] <= start) {
            VECTOR_PUSH(index->uses, use);
            latest[id] = index->uses.count;
        } else if (use.weight > index->uses.items[latest[id] - 1].weight) {
            index->uses.items[latest[id] - 1] = use;
        }
    }
    for (size_t i = start; i < index->uses.count; i++) {
        PhraseFacts *facts = &index->facts.items[index->uses.items[i].phrase];
        facts->mass += weight;
        facts->early += weight * index->uses.items[i].weight;
    }
}

void phrase_index_build(PhraseIndex *index, const TopicSet *topics, const TopicSample *sample) {
    PassageWords split = {0};
    for (int t = 0; t < topic_count(topics); t++)
        gather_candidates(index, &topics->list.items[t], sample, &split);
    VECTOR_ZERO(index->facts, dict_count(&index->texts));
    VECTOR_RESERVE(index->uses, 1);
    size_t *latest = NEW_ARRAY(size_t, dict_count(&index->texts) + 1);
    for (int i = 0; i < sample_size(sample); i++) {
        passage_split(&split, sample->specimens.items[i].text);
        index_specimen(index, &split, sample_weight(sample, i), latest);
        index->mass += sample_weight(sample, i);
    }
    VECTOR_PUSH(index->starts, index->uses.count);
    free(latest);
    passage_words_free(&split);
}

void phrase_index_free(PhraseIndex *index) {
    dict_free(&index->texts);
    VECTOR_FREE(index->facts);
    VECTOR_FREE(index->uses);
    VECTOR_FREE(index->starts);
}
