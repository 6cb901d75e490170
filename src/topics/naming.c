#include "topics/naming.h"

enum { SHOWN_PHRASES = 6, SHOWN_EXAMPLES = 5, NAME_WORDS = 4, CONSIDERED = 200 };

typedef struct {
    TopicSet *topics;
    const TopicSample *sample;
    const PhraseIndex *index;
    FloatVector merits; /* by phrase, for the topic in hand */
    FloatVector shown;  /* of its phrases that are shown */
    Dict names;
} TopicNamer;

/* How much more of the topic has the phrase than chance would give it, times how much of the phrase is the
 * topic's. Two words say more than one, and one that ends on `the` reads badly. */
static void weigh_phrases(TopicNamer *namer, const Topic *topic) {
    const PhraseIndex *index = namer->index;
    VECTOR_ZERO(namer->merits, dict_count(&index->texts));
    for (size_t m = 0; m < topic->members.count; m++)
        EACH_PHRASE_USE(use, index, topic->members.items[m])
    namer->merits.items[use->phrase] += sample_weight(namer->sample, topic->members.items[m]) * use->weight;
    const float chance = MIN(topic->mass / index->mass, 0.9F); /* a lone topic needs a name too */
    for (size_t p = 0; p < namer->merits.count; p++) {
        const PhraseFacts *facts = &index->facts.items[p];
        const float own = namer->merits.items[p];
        const float excess = own - chance * facts->early;
        const float form = !facts->whole || facts->content == 0 ? 0.1F
                           : facts->content > 1                 ? 1.5F + 0.05F * (float)facts->content
                                                                : 1;
        namer->merits.items[p] = excess > 0 ? excess * sqrtf(own / facts->early) * form : 0;
    }
}

static bool contains(Str text, Str part) {
    return memmem(text.data, text.size, part.data, part.size) != NULL;
}

static bool share_two_words(Str first, Str second) {
    Str before = {0};
    for (Str word; str_next_word(&first, &word); before = word)
        if (before.size > 0 && contains(second, (Str){before.data, before.size + 1 + word.size}))
            return true;
    return false;
}

/* A piece of a better one adds nothing, nor does one that only runs on from it. A badly formed one is shown
 * only for want of any other. */
static bool is_worth_showing(const TopicNamer *namer, const StrVector *better, int phrase) {
    const Str text = dict_key(&namer->index->texts, phrase);
    for (size_t i = 0; i < better->count; i++) {
        const Str other = better->items[i];
        if (!namer->index->facts.items[phrase].whole || contains(other, text) || share_two_words(text, other))
            return false;
    }
    return true;
}

static void choose_phrases(TopicNamer *namer, Topic *topic) {
    FloatVector left = {0};
    VECTOR_APPEND(left, namer->merits.items, namer->merits.count);
    namer->shown.count = 0;
    for (int tries = 0; left.count > 0 && tries < CONSIDERED && topic->phrases.count < SHOWN_PHRASES;
         tries++) {
        const int best = kernels()->argmax(left.items, (int)left.count);
        if (left.items[best] == 0)
            break;
        if (is_worth_showing(namer, &topic->phrases, best)) {
            VECTOR_PUSH(topic->phrases,
                        arena_str(&namer->topics->arena, dict_key(&namer->index->texts, best)));
            VECTOR_PUSH(namer->shown, left.items[best]);
        }
        left.items[best] = 0;
    }
    VECTOR_FREE(left);
}

/* Forms of one word, such as `charge` and `charged`, start alike. */
static bool has_word_like(const StrVector *words, Str word) {
    enum { STEM = 4 };
    for (size_t i = 0; i < words->count; i++) {
        const Str other = words->items[i];
        const size_t shorter = MIN(other.size, word.size);
        if (contains(other, word) ||
            (shorter >= STEM && memcmp(other.data, word.data, MAX(shorter - 2, STEM)) == 0))
            return true;
    }
    return false;
}

/* A phrase that holds all of the name so far replaces it, so that the words keep their order. */
static void extend_name(StrVector *words, Str phrase) {
    const bool replaces = words->count == 0 || (words->count == 1 && contains(phrase, words->items[0]));
    words->count = replaces ? 0 : words->count;
    for (Str word; words->count < NAME_WORDS && str_next_word(&phrase, &word);)
        if (replaces || (!word_is_function(word) && !has_word_like(words, word)))
            VECTOR_PUSH(*words, word);
}

static void spell_name(Buffer *name, const StrVector *words) {
    name->count = 0;
    for (size_t i = 0; i < words->count; i++) {
        buffer_append(name, i > 0 ? STR("_") : STR(""));
        for (size_t at = 0; at < words->items[i].size; at++)
            if (words->items[i].data[at] != '\'')
                buffer_push(name, (char)(words->items[i].data[at] == '-' ? '_' : words->items[i].data[at]));
    }
}

/* The best phrase; with the next if that is a single word that does not stand far above it, or is taken. */
static void choose_name(TopicNamer *namer, Topic *topic) {
    StrVector words = {0};
    Buffer name = {0};
    for (size_t i = 0; i < topic->phrases.count; i++) {
        const bool is_enough =
            words.count > 1 || (words.count == 1 && 4 * namer->shown.items[i] < namer->shown.items[0]);
        if (is_enough && dict_find(&namer->names, buffer_str(&name)) == NONE)
            break;
        extend_name(&words, topic->phrases.items[i]);
        spell_name(&name, &words);
    }
    if (name.count == 0)
        buffer_append(&name, STR("numbers"));
    const size_t bare = name.count;
    for (int number = 2; dict_find(&namer->names, buffer_str(&name)) != NONE; number++) {
        name.count = bare;
        buffer_printf(&name, "_%d", number);
    }
    dict_add(&namer->names, buffer_str(&name));
    topic->name = arena_str(&namer->topics->arena, buffer_str(&name));
    VECTOR_FREE(name);
    VECTOR_FREE(words);
}

/* Of a call, the turn that has the topic's best phrase. */
static Str telling_turn(const TopicNamer *namer, int specimen) {
    const float *merits = namer->merits.items;
    const PhraseUse *best = NULL;
    EACH_PHRASE_USE(use, namer->index, specimen)
    if (best == NULL || merits[use->phrase] * use->weight > merits[best->phrase] * best->weight)
        best = use;
    return specimen_turn(namer->sample, specimen, best != NULL ? best->turn : 0);
}

/* From the more typical half, at even steps so that they differ. Earlier passages serve only a topic that has
 * no present ones. */
static void choose_examples(const TopicNamer *namer, Topic *topic) {
    size_t count = 0;
    while (count < topic->members.count &&
           (topic->counts[PERIOD_PRESENT] == 0 ||
            namer->sample->specimens.items[topic->members.items[count]].counts[PERIOD_PRESENT] > 0))
        count++;
    Dict seen = {0};
    for (size_t m = 0; m < count && topic->examples.count < SHOWN_EXAMPLES;
         m += MAX(count / 2 / SHOWN_EXAMPLES, 1)) {
        const Str example = telling_turn(namer, topic->members.items[m]);
        if ((size_t)dict_add(&seen, example) == topic->examples.count)
            VECTOR_PUSH(topic->examples, example);
    }
    dict_free(&seen);
}

void topics_name(TopicSet *topics, const TopicSample *sample, const PhraseIndex *index) {
    TopicNamer namer = {.topics = topics, .sample = sample, .index = index};
    for (int t = 0; t < topic_count(topics); t++) {
        Topic *topic = &topics->list.items[t];
        weigh_phrases(&namer, topic);
        choose_phrases(&namer, topic);
        choose_name(&namer, topic);
        choose_examples(&namer, topic);
    }
    VECTOR_FREE(namer.merits);
    VECTOR_FREE(namer.shown);
    dict_free(&namer.names);
}
