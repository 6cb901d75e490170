#include "train/lesson.h"

#include <limits.h>
#include <math.h>

#include "base/log.h"
#include "rules/calls.h"
#include "train/pretrained.h"
#include "train/turns.h"

enum { WARNINGS_SHOWN = 5 };

typedef struct {
    Lesson *lesson;
    const TrainJob *job;
    const Batch *train;
    bool *teaches; /* by row */
    Matcher *matcher;
    CallWalk *walk;
    Featuriser *featuriser;
    Text text;
    Dict words;
    IntVector word_counts;
    const WordVectors *vectors; /* may be empty */
    int misaligned, overlong;
} Preparer;

static void collect_labels(Model *model, const Batch *batch, int row) {
    if (batch_intent(batch, SET_GOLD, row).size > 0 && model->settings.heads != HEADS_SLOT)
        dict_add(&model->intents, batch_intent(batch, SET_GOLD, row));
    for (int i = 0; i < batch_span_count(batch, SET_GOLD, row) && model->settings.heads != HEADS_INTENT; i++)
        dict_add(&model->slots, batch_span(batch, SET_GOLD, row, i).label);
}

static void collect(Preparer *preparer, int row) {
    text_set(&preparer->text, batch_text(preparer->train, COLUMN_TEXT, row));
    for (int token = 0; token < text_length(&preparer->text); token++) {
        const int id = dict_add(&preparer->words, text_key(&preparer->text, token));
        if ((size_t)id == preparer->word_counts.count)
            VECTOR_PUSH(preparer->word_counts, 0);
        preparer->word_counts.items[id]++;
    }
    collect_labels(preparer->lesson->model, preparer->train, row);
}

static void choose_vocabulary(const Preparer *preparer) {
    Model *model = preparer->lesson->model;
    const int least = model->settings.input == INPUT_OTHER ? 2 : 1;
    for (int id = 0; id < dict_count(&preparer->words) && model->settings.input != INPUT_HASHING; id++)
        if (preparer->word_counts.items[id] >= least &&
            dict_find(&preparer->vectors->words, dict_key(&preparer->words, id)) == NONE)
            dict_add(&model->words, dict_key(&preparer->words, id));
    dict_sort(&model->words);
}

static bool is_covered(const Dict *labels, Str name, bool slot) {
    return slot ? label_stands_for_any(name, labels) : dict_find(labels, name) != NONE;
}

/* Longer slot labels go first, so that a short one is not added where a new long one covers it. */
static void add_rule_labels(Dict *labels, const RuleSet *rules, bool slot) {
    const Dict *named = slot ? &rules->slots : &rules->intents;
    const IntVector *lines = slot ? &rules->slot_lines : &rules->intent_lines;
    Dict taught = {0};
    for (int id = 0; id < dict_count(labels); id++)
        dict_add(&taught, dict_key(labels, id));
    for (int pass = 0; pass < 2 && dict_count(&taught) > 0; pass++)
        for (int id = 0; id < dict_count(named); id++) {
            const Str name = dict_key(named, id);
            if ((label_short_form(name).size < name.size) != (pass == 0) || is_covered(labels, name, slot))
                continue;
            const int nearest = dict_nearest(&taught, name, 1);
            if (nearest != NONE)
                log_warning("%s:%d: no example has the label \"%s\"; did you mean \"%s\"?", rules->path,
                            lines->items[id], name.data, dict_key(labels, nearest).data);
            dict_add(labels, name);
        }
    dict_free(&taught);
    dict_sort(labels);
}

static const int *encode_tags(Preparer *preparer, int row, bool guessed) {
    Lesson *lesson = preparer->lesson;
    const Text *text = &preparer->text;
    int *tags = ARENA_ZEROED(&lesson->arena, int, text_length(text));
    for (int i = 0; i < batch_span_count(preparer->train, SET_GOLD, row); i++) {
        const Span span = batch_span(preparer->train, SET_GOLD, row, i);
        const int label = dict_find(&lesson->model->slots, span.label);
        Range tokens = text_tokens_in_origin(text, (Range){span.start, span.end});
        const Range covered = tokens.start < tokens.end ? text_origin_of_tokens(text, tokens) : (Range){0, 0};
        if (!guessed && (covered.start < span.start || covered.end > span.end) &&
            ++preparer->misaligned <= WARNINGS_SHOWN)
            log_warning("%s: the slot %s at %d-%d starts or ends inside a word, so the whole word is tagged",
                        batch_row_place(preparer->train, row, &lesson->arena).data, span.label.data,
                        span.start, span.end);
        while (tokens.start < tokens.end && tags[tokens.start] != TAG_OUTSIDE)
            tokens.start++;
        for (int token = tokens.start; token < tokens.end; token++)
            tags[token] = model_tag(lesson->model, label, token > tokens.start);
        lesson->slot_counts.items[label]++;
    }
    return tags;
}

/* A scout has met every word in the logs, so none is rare to it. */
static int count_word(const Preparer *preparer, Str word) {
    return preparer->job->scouts ? INT_MAX : preparer->word_counts.items[dict_find(&preparer->words, word)];
}

/* The row's text is set, and its turn entered. */
static void add_item(Preparer *preparer, int row, CallView context) {
    Lesson *lesson = preparer->lesson;
    const Model *model = lesson->model;
    const Text *text = &preparer->text;
    const bool guessed = row >= preparer->train->rows - preparer->job->guessed;
    const Matches *matches = matcher_run_turn(preparer->matcher, preparer->walk, text);
    if (text_length(text) > ITEM_TOKEN_LIMIT) {
        if (++preparer->overlong <= WARNINGS_SHOWN)
            log_warning("%s: row skipped: training takes up to %d tokens a row; split it",
                        batch_row_place(preparer->train, row, &lesson->arena).data, ITEM_TOKEN_LIMIT);
        return;
    }
    Item item = {.features = featuriser_run(preparer->featuriser, text, matches, &lesson->arena),
                 .intent = dict_find(&model->intents, batch_intent(preparer->train, SET_GOLD, row)),
                 .guessed = guessed};
    item.features.context = context;
    featuriser_add_guidance(preparer->featuriser, text, matches, &item.features, &lesson->arena);
    int *counts = ARENA_ARRAY(&lesson->arena, int, text_length(text));
    for (int token = 0; token < text_length(text); token++)
        counts[token] = count_word(preparer, text_key(text, token));
    item.word_counts = counts;
    if (batch_knows_slots(preparer->train, row) && dict_count(&model->slots) > 0)
        item.tags = encode_tags(preparer, row, guessed);
    if (item.intent != NONE)
        lesson->intent_counts.items[item.intent]++;
    if (item.intent != NONE || item.tags != NULL) {
        VECTOR_PUSH(lesson->items, item);
        lesson->gold += !guessed;
    }
}

/* Those with tokens. */
static int list_turns(Preparer *preparer, Range call, ContextTurn *turns) {
    Lesson *lesson = preparer->lesson;
    Text *text = &preparer->text;
    int count = 0;
    for (int row = call.start; row < call.end; row++) {
        const int party = context_party(
            ruleset_party(preparer->job->rules, batch_text(preparer->train, COLUMN_SPEAKER, row), text));
        text_set(text, batch_text(preparer->train, COLUMN_TEXT, row));
        if (text_length(text) > 0 && !batch_is_rejected(preparer->train, row))
            turns[count++] = context_turn(lesson->model, text, party, &lesson->arena);
    }
    return count;
}

static void add_call(Preparer *preparer, Range call) {
    Lesson *lesson = preparer->lesson;
    const int size = call.end - call.start;
    ContextTurn *turns =
        size > 1 && model_has_context(lesson->model) ? ARENA_ARRAY(&lesson->arena, ContextTurn, size) : NULL;
    const int count = turns != NULL ? list_turns(preparer, call, turns) : 0;
    call_walk_start(preparer->walk);
    for (int row = call.start, place = 0; row < call.end; row++) {
        call_walk_enter(preparer->walk, batch_text(preparer->train, COLUMN_SPEAKER, row));
        text_set(&preparer->text, batch_text(preparer->train, COLUMN_TEXT, row));
        if (text_length(&preparer->text) == 0 || batch_is_rejected(preparer->train, row))
            continue;
        if (preparer->teaches[row])
            add_item(preparer, row,
                     turns != NULL ? context_of(lesson->model, turns, count, place) : (CallView){0});
        else
            matcher_run_cues(preparer->matcher, preparer->walk, &preparer->text);
        place++;
    }
}

/* An intent with c examples, where the commonest has m, is seen (m / c)^balance times an epoch. Labelled
 * examples are repeated until they are one to every GUESSED_A_GOLD guessed ones. */
static void set_repeats(Lesson *lesson) {
    enum { REPEAT_LIMIT = 10, GUESSED_A_GOLD = 8, GOLD_REPEAT_LIMIT = 100 };
    const IntVector *counts = &lesson->intent_counts;
    int commonest = 0;
    for (size_t k = 0; k < counts->count; k++)
        commonest = MAX(commonest, counts->items[k]);
    double totals[2] = {0};
    for (Item *item = lesson->items.items; item < lesson->items.items + lesson->items.count; item++) {
        const double rarity = item->intent != NONE ? (double)commonest / counts->items[item->intent] : 1;
        item->repeats = (int)MIN(lround(pow(rarity, lesson->model->settings.balance)), REPEAT_LIMIT);
        totals[item->guessed] += item->repeats;
    }
    for (size_t i = 0; i < lesson->gold; i++)
        lesson->items.items[i].repeats *=
            (int)MIN(MAX(lround(totals[true] / GUESSED_A_GOLD / totals[false]), 1), GOLD_REPEAT_LIMIT);
}

/* The model stands in for one that is taught these labels, so their rules get no last word. */
static void count_withheld_labels(Lesson *lesson, const Batch *labels) {
    const Model *model = lesson->model;
    for (int row = 0; row < labels->rows; row++) {
        const int intent = dict_find(&model->intents, batch_intent(labels, SET_GOLD, row));
        if (intent != NONE)
            lesson->intent_counts.items[intent] = MAX(lesson->intent_counts.items[intent], 1);
        for (int i = 0; i < batch_span_count(labels, SET_GOLD, row); i++) {
            const int label = dict_find(&model->slots, batch_span(labels, SET_GOLD, row, i).label);
            if (label != NONE)
                lesson->slot_counts.items[label] = MAX(lesson->slot_counts.items[label], 1);
        }
    }
}

static void encode_examples(Preparer *preparer, const Batch *train) {
    Lesson *lesson = preparer->lesson;
    preparer->matcher = matcher_create(preparer->job->rules);
    preparer->walk = call_walk_create(preparer->job->rules);
    preparer->featuriser = featuriser_create(lesson->model, preparer->job->rules);
    VECTOR_ZERO(lesson->intent_counts, dict_count(&lesson->model->intents));
    VECTOR_ZERO(lesson->slot_counts, dict_count(&lesson->model->slots));
    BATCH_EACH_CALL(call, train)
        add_call(preparer, call);
    if (lesson->items.count > 0)
        set_repeats(lesson);
    if (preparer->misaligned > WARNINGS_SHOWN)
        log_warning("%d slots in all start or end inside a word", preparer->misaligned);
    if (preparer->overlong > WARNINGS_SHOWN)
        log_warning("%d rows in all were too long to train on", preparer->overlong);
    featuriser_destroy(preparer->featuriser);
    call_walk_destroy(preparer->walk);
    matcher_destroy(preparer->matcher);
}

static bool check_labels(const Model *model, Error *error) {
    const int most = MAX(dict_count(&model->intents), dict_count(&model->slots));
    if (most == 0)
        return FAIL(error, "the training data has none of the labels to be trained; give it intents or "
                           "slots, or check the `heads` setting");
    return most <= LABEL_LIMIT || FAIL(error,
                                       "the training data has %d intents or slot labels, and the limit is "
                                       "%d; check that --intent-column names the right column",
                                       most, LABEL_LIMIT);
}

/* At full size, their noise is enough to tell a few calls apart, and the calls are learnt by heart. */
static void shrink_context_vectors(const Model *model) {
    const Matrix table = model_matrix(model, model->weights.words);
    for (float *value = matrix_row(table, model_context_row(model, 0)); value < matrix_row(table, table.rows);
         value++)
        *value /= 10;
}

static void start_weights(const Preparer *preparer) {
    Model *model = preparer->lesson->model;
    const WordVectors *vectors = preparer->vectors;
    const TrainJob *job = preparer->job;
    const int untrained = job->usage == NULL || job->scouts ? vectors->limit : 0;
    const Range rows = vectors->width > 0 ? pretrained_add_words(model, vectors, &preparer->words, untrained)
                                          : (Range){0, 0};
    model_declare_weights(model);
    parameters_randomise(&model->parameters, train_random(job, RANDOM_WEIGHTS));
    shrink_context_vectors(model);
    pretrained_set_rows(model, vectors, rows);
    if (job->usage != NULL ? job->scouts : model->settings.vectors_mode == VECTORS_FROZEN)
        preparer->lesson->frozen = rows;
}

bool lesson_prepare(Lesson *lesson, const TrainJob *job, const Batch *train, Error *error) {
    Model *model = lesson->model = model_create(&job->settings);
    const bool pretrained = job->settings.vectors[0] != '\0';
    WordVectors own = {0};
    WordVectors *loaded = pretrained && job->vector_cache != NULL ? job->vector_cache : &own;
    Preparer preparer = {.lesson = lesson,
                         .job = job,
                         .train = train,
                         .teaches = turns_survey(model, job->rules, train, job->guessed),
                         .vectors = job->usage != NULL ? job->usage : loaded};
    for (int row = 0; row < train->rows; row++)
        if (preparer.teaches[row])
            collect(&preparer, row);
    for (int row = 0; job->labels != NULL && row < job->labels->rows; row++)
        collect_labels(model, job->labels, row);
    bool ok =
        check_labels(model, error) && (!pretrained || pretrained_load(loaded, job, &preparer.words, error));
    if (ok) {
        choose_vocabulary(&preparer);
        add_rule_labels(&model->intents, job->rules, false);
        add_rule_labels(&model->slots, job->rules, true);
        model_keep_rules(model, &job->rules->files);
        start_weights(&preparer);
        encode_examples(&preparer, train);
        if (job->labels != NULL)
            count_withheld_labels(lesson, job->labels);
        model->seed = job->seed;
        model->examples = (int64_t)lesson->items.count;
        ok = model->examples > 0 || FAIL(error, "no row is left to train on; see the warnings above");
    }
    word_vectors_free(&own);
    free(preparer.teaches);
    text_free(&preparer.text);
    dict_free(&preparer.words);
    VECTOR_FREE(preparer.word_counts);
    return ok;
}

void lesson_free(Lesson *lesson) {
    model_destroy(lesson->model);
    VECTOR_FREE(lesson->items);
    VECTOR_FREE(lesson->intent_counts);
    VECTOR_FREE(lesson->slot_counts);
    arena_free(&lesson->arena);
}

/* Beyond any logit that the network gives. */
static const float DECISIVE = 60;

void lesson_trust_untaught_labels(Lesson *lesson) {
    const Model *model = lesson->model;
    for (size_t k = 0; k < lesson->intent_counts.count && model->weights.intent.shared != NONE; k++)
        if (lesson->intent_counts.items[k] == 0)
            matrix_row(model_matrix(model, model->weights.intent.offsets), CHANNEL_MATCH)[k] = DECISIVE;
    for (int k = 0; (size_t)k < lesson->slot_counts.count && model->weights.slot.shared != NONE; k++)
        if (lesson->slot_counts.items[k] == 0) {
            float *exact = matrix_row(model_matrix(model, model->weights.slot.offsets), CHANNEL_EXACT);
            exact[model_tag(model, k, false)] = exact[model_tag(model, k, true)] = DECISIVE;
        }
}
