#include "label/labeller.h"

#include "batch/calls.h"
#include "label/calls.h"
#include "label/listener.h"
#include "label/repeats.h"
#include "label/roll_call.h"
#include "label/spans.h"
#include "label/valuer.h"
#include "label/widen.h"
#include "rules/calls.h"
#include "rules/flags.h"

/* Each stage of a step brings its own tables back into the cache, which a long step repays. Its rows hold
 * their scores meanwhile. */
enum { STEP_ROWS = 4096, STEP_BYTES = 256 << 10, STEP_SCORES = 1 << 20, USUAL_TOKENS = 10 };

/* What is known of a row while it waits for the network. */
typedef struct {
    bool has_tokens, is_repeat, is_context;
    bool ruled_intent, ruled_slots; /* the rules alone give them */
    int repeat;                     /* its number among the repeats, or NONE */
    NumberList fired, gave_up;
    SentenceNumbers numbers;
    Labels bound,
        free; /* with the constraints and without: the rules' own, until the network's replace them */
    const Opinions *opinions;
    const float *probabilities;
} Pending;

struct Labeller {
    LabelOptions options;
    Matcher *matcher;
    CallWalk *walk;
    Listener *listener;
    bool labels_context, masks_slots;
    Enforcer *enforcer;
    Featuriser *featuriser;
    Predictor *predictor;
    NgramScorer *ngrams; /* or NULL */
    Masker *masker;      /* or NULL */
    Valuer valuer;
    NumberFinder numbers;
    const float *advice; /* or NULL */
    Repeats repeats;
    RollCall roll;
    Text text;
    int step_rows;              /* at most, but for the rest of a call */
    int first;                  /* the step's first row */
    VECTOR(Pending) pending;    /* by row of the step */
    VECTOR(Sentence) sentences; /* likewise */
    IntVector changed, gave_up;
    Buffer key;
    Arena arena; /* for one step */
};

Labeller *labeller_create(const LabelOptions *options) {
    Labeller *labeller = NEW(Labeller);
    labeller->options = *options;
    labeller->step_rows = STEP_ROWS;
    labeller->matcher = matcher_create(options->rules);
    labeller->walk = call_walk_create(options->rules);
    roll_call_init(&labeller->roll, options->rules);
    labeller->listener = listener_create(&labeller->options);
    labeller->masks_slots = options->redaction != NULL && options->redaction->slots->count > 0;
    labeller->labels_context = flags_need(options->rules, MENTION_INTENT) ||
                               flags_need(options->rules, MENTION_SLOT) || labeller->masks_slots;
    labeller->options.lone_rows_are_calls |=
        dict_count(&options->rules->flags) + dict_count(&options->rules->fillers) > 0 ||
        label_options_predict_reasons(options);
    labeller->valuer = (Valuer){.values = options->rules->values, .calendar = options->calendar};
    labeller->enforcer = enforcer_create(options->rules);
    labeller->masker = options->redaction != NULL ? masker_create(options->redaction) : NULL;
    if (label_options_predict_intents(options) || label_options_predict_slots(options)) {
        labeller->featuriser = featuriser_create(options->model, options->rules);
        labeller->predictor = predictor_create(options->model, options->precision);
        if (options->model->ngrams.weights.count > 0)
            labeller->ngrams =
                ngram_scorer_create(&options->model->ngrams, dict_count(&options->model->intents));
    } else {
        matcher_forgo_words(labeller->matcher);
    }
    return labeller;
}

void labeller_destroy(Labeller *labeller) {
    if (labeller == NULL)
        return;
    matcher_destroy(labeller->matcher);
    call_walk_destroy(labeller->walk);
    listener_destroy(labeller->listener);
    enforcer_destroy(labeller->enforcer);
    featuriser_destroy(labeller->featuriser);
    predictor_destroy(labeller->predictor);
    ngram_scorer_destroy(labeller->ngrams);
    masker_destroy(labeller->masker);
    valuer_free(&labeller->valuer);
    number_finder_free(&labeller->numbers);
    repeats_free(&labeller->repeats);
    roll_call_free(&labeller->roll);
    text_free(&labeller->text);
    VECTOR_FREE(labeller->pending);
    VECTOR_FREE(labeller->sentences);
    VECTOR_FREE(labeller->changed);
    VECTOR_FREE(labeller->gave_up);
    VECTOR_FREE(labeller->key);
    arena_free(&labeller->arena);
    free(labeller);
}

/* A rule's span is exact, and a model of format 1 keeps the spans that it always gave. */
static bool widens_spans(const Labeller *labeller, const Pending *pending) {
    return !pending->ruled_slots && !labeller->options.model->blend.format_1;
}

/* The rules' part: what fired, the network's input, and their own labels where those are needed. */
static void take_matches(Labeller *labeller, Str text, const Matches *matches, Pending *pending,
                         Sentence *sentence) {
    Arena *arena = &labeller->arena;
    pending->fired = (NumberList){ARENA_VECTOR(arena, matches->fired), (int)matches->fired.count};
    pending->gave_up = (NumberList){ARENA_VECTOR(arena, matches->gave_up), (int)matches->gave_up.count};
    sentence->constraints = constraints_find(labeller->enforcer, text, &labeller->text, matches, arena);
    if (pending->ruled_intent || pending->ruled_slots) {
        pending->bound = pending->free =
            matches_labels(matches, labeller->options.rules, &labeller->text, arena);
        if (sentence->constraints != NULL)
            pending->bound = constraints_rule_labels(sentence->constraints, &labeller->text, matches);
    }
    if (widens_spans(labeller, pending))
        pending->numbers = sentence_numbers(&labeller->numbers, &labeller->text, matches->words, arena);
    if (!pending->ruled_intent || !pending->ruled_slots)
        sentence->features = featuriser_run(labeller->featuriser, &labeller->text, matches, arena);
}

static void match(Labeller *labeller, Str text, Pending *pending, Sentence *sentence) {
    pending->ruled_slots = !label_options_predict_slots(&labeller->options);
    take_matches(labeller, text, matcher_run_turn(labeller->matcher, labeller->walk, &labeller->text),
                 pending, sentence);
}

/* No text holds the byte FF, so it parts the two. */
static Str key_of_turn(Labeller *labeller, Str text) {
    const Str place = call_walk_key(labeller->walk);
    if (place.size == 0)
        return text;
    labeller->key.count = 0;
    buffer_append(&labeller->key, text);
    buffer_push(&labeller->key, '\xFF');
    buffer_append(&labeller->key, place);
    return buffer_str(&labeller->key);
}

/* The listener may have had a turn's tokens already. */
static void need_tokens(Labeller *labeller, Str text) {
    if (!listener_wants_words(labeller->listener))
        text_set(&labeller->text, text);
}

static void start_context(Labeller *labeller, Str text, Pending *pending) {
    if (call_walk_wants_cues(labeller->walk))
        need_tokens(labeller, text);
    const Matches *matches = matcher_run_cues(labeller->matcher, labeller->walk, &labeller->text);
    pending->fired = (NumberList){ARENA_VECTOR(&labeller->arena, matches->fired), (int)matches->fired.count};
}

static void start_chosen(Labeller *labeller, Str text, Pending *pending, Sentence *sentence) {
    if (!labeller->options.afresh && !listener_gives_context(labeller->listener))
        pending->repeat = repeats_note(&labeller->repeats, key_of_turn(labeller, text), &pending->is_repeat);
    if (pending->is_repeat) {
        const NumberList fired = repeats_recall_fired(&labeller->repeats, pending->repeat);
        call_walk_note(labeller->walk, fired.items, fired.count);
        return;
    }
    need_tokens(labeller, text);
    pending->has_tokens = text_length(&labeller->text) > 0;
    pending->ruled_intent = !label_options_predict_intents(&labeller->options);
    if (pending->has_tokens)
        match(labeller, text, pending, sentence);
    else
        call_walk_note(labeller->walk, NULL, 0);
    repeats_remember_fired(&labeller->repeats, pending->repeat, pending->fired);
}

/* A speaker that the model did not learn from has only the rules that name it. But what is to be masked is
 * sought in every way. */
static void start_other(Labeller *labeller, Str text, Pending *pending, Sentence *sentence) {
    need_tokens(labeller, text);
    pending->has_tokens = text_length(&labeller->text) > 0;
    pending->ruled_intent = pending->ruled_slots = true;
    if (!pending->has_tokens)
        return;
    take_matches(labeller, text, matcher_run_named(labeller->matcher, labeller->walk, &labeller->text),
                 pending, sentence);
    if (!labeller->masks_slots)
        return;
    const Str intent = pending->bound.intent;
    match(labeller, text, pending, sentence);
    pending->bound.intent = pending->free.intent = intent;
}

static void prefetch_next_texts(Str text) {
    memory_prefetch(text.data + text.size, 3 * (size_t)MEMORY_ALIGNMENT);
}

static void start_row(Labeller *labeller, const Batch *batch, int row) {
    const Str text = batch_text(batch, COLUMN_TEXT, row);
    prefetch_next_texts(text);
    Pending pending = {.repeat = NONE,
                       .is_context = batch_is_context(batch, row) && !labeller->labels_context};
    Sentence sentence = {.keeps_tag_logits = labeller->options.keep_tag_logits};
    const Str speaker = batch_text(batch, COLUMN_SPEAKER, row);
    const bool learnt = listener_enter(labeller->listener, speaker);
    call_walk_enter(labeller->walk, speaker);
    if (listener_wants_words(labeller->listener) && !batch_is_rejected(batch, row)) {
        text_set(&labeller->text, text);
        listener_hear(labeller->listener, &labeller->text);
    }
    if (batch_is_rejected(batch, row))
        call_walk_note(labeller->walk, NULL, 0);
    else if (pending.is_context)
        start_context(labeller, text, &pending);
    else if (!learnt)
        start_other(labeller, text, &pending, &sentence);
    else
        start_chosen(labeller, text, &pending, &sentence);
    VECTOR_PUSH(labeller->pending, pending);
    VECTOR_PUSH(labeller->sentences, sentence);
}

/* The reason is taken now, before masking changes the words. */
static void start_call(Labeller *labeller, Batch *batch, Range call) {
    call_walk_start(labeller->walk);
    listener_start(labeller->listener, batch, call, &labeller->arena);
    for (int row = call.start; row < call.end; row++)
        start_row(labeller, batch, row);
    for (int row = call.start; row < call.end; row++)
        labeller->sentences.items[row - labeller->first].features.context =
            listener_view(labeller->listener, row - call.start);
    if (!label_options_predict_reasons(&labeller->options))
        return;
    float confidence = 0;
    const Str reason = listener_reason(labeller->listener, &confidence);
    const int first = batch_first_chosen(batch, call);
    batch_set_name(batch, COLUMN_REASON, first,
                   (double)confidence >= labeller->options.threshold ? reason : STR(""));
    batch_set_real(batch, COLUMN_REASON_CONFIDENCE, first, confidence);
}

static const Opinions *gather_opinions(Labeller *labeller, const Sentence *sentence) {
    const Features *features = &sentence->features;
    Opinions *opinions = ARENA_ARRAY(&labeller->arena, Opinions, 1);
    *opinions = (Opinions){.network = sentence->intents,
                           .balance = labeller->options.model->balance.items,
                           .evidence = features->intent_evidence,
                           .ruled = features->ruled,
                           .matched = !features->by_default,
                           .trust = features->trust,
                           .familiarity = 1};
    if (labeller->ngrams != NULL) {
        const int intents = dict_count(&labeller->options.model->intents);
        float *logits = ARENA_ARRAY(&labeller->arena, float, intents);
        opinions->familiarity = ngram_scorer_run(labeller->ngrams, features->words, features->numbers,
                                                 features->length, features->intent_evidence, logits);
        context_add_ngrams(logits, intents, features->context, labeller->ngrams, &labeller->arena);
        opinions->ngrams = logits;
    }
    return opinions;
}

typedef struct {
    Str intent; /* before any threshold */
    float confidence;
} Choice;

/* After a veto, the probabilities are those given that the vetoed intents are wrong. `constraints` may be
 * NULL. */
static Choice choose_intent(Labeller *labeller, Pending *pending, const Constraints *constraints) {
    const Model *model = labeller->options.model;
    const int count = dict_count(&model->intents);
    float *logits = ARENA_ARRAY(&labeller->arena, float, count);
    blend_logits(logits, &model->blend, pending->opinions, count);
    if (labeller->advice != NULL)
        kernels()->add_scaled(
            logits, labeller->advice + (labeller->first + (pending - labeller->pending.items)) * count, 1,
            count);
    int allowed = count;
    for (int k = 0; k < count && constraints != NULL && constraints->intent_veto_count > 0; k++)
        if (constraints_intent_veto(constraints, dict_key(&model->intents, k)) != NONE) {
            logits[k] = -INFINITY;
            allowed--;
        }
    Choice choice = {0};
    if (allowed > 0) {
        const int best = kernels()->argmax(logits, count);
        nn_softmax(logits, count);
        pending->probabilities = logits;
        choice = (Choice){dict_key(&model->intents, best), logits[best]};
    }
    const bool hard = constraints != NULL && constraints->hard_intent != NONE;
    return hard ? (Choice){constraints_hard_intent(constraints), 1} : choice;
}

static Str past_threshold(const Labeller *labeller, Choice choice) {
    return (double)choice.confidence >= labeller->options.threshold ? choice.intent : STR("");
}

static Choice decide_intent(Labeller *labeller, const Sentence *sentence, Pending *pending) {
    if (pending->ruled_intent)
        return (Choice){pending->bound.intent, pending->bound.intent.size > 0 ? 1 : 0};
    pending->opinions = gather_opinions(labeller, sentence);
    Choice choice = choose_intent(labeller, pending, NULL);
    pending->free.intent = past_threshold(labeller, choice);
    if (sentence->constraints != NULL)
        choice = choose_intent(labeller, pending, sentence->constraints);
    pending->bound.intent = past_threshold(labeller, choice);
    return choice;
}

static void decide_spans(Labeller *labeller, const Sentence *sentence, Pending *pending) {
    const Dict *slots = &labeller->options.model->slots;
    tags_widen(sentence->tags, pending->numbers, &sentence->features, slots, NULL);
    spans_of_sentence(&pending->free, sentence->tags, &sentence->features, slots, &labeller->arena);
    pending->bound.spans = pending->free.spans;
    pending->bound.span_count = pending->free.span_count;
    if (sentence->constraints != NULL) {
        tags_widen(sentence->bound_tags, pending->numbers, &sentence->features, slots, sentence->constraints);
        spans_of_sentence(&pending->bound, sentence->bound_tags, &sentence->features, slots,
                          &labeller->arena);
        constraints_complete_spans(sentence->constraints, &pending->bound);
    }
}

/* The constraints that changed the answer, and the rules that gave up, shapes among them. */
static void set_rules(Labeller *labeller, Constraints *constraints, const Pending *pending, Batch *batch,
                      int row) {
    IntVector *changed = &labeller->changed;
    IntVector *gave_up = &labeller->gave_up;
    changed->count = gave_up->count = 0;
    VECTOR_APPEND(*gave_up, pending->gave_up.items, pending->gave_up.count);
    if (constraints != NULL)
        constraints_account(constraints, &pending->free, &pending->bound, changed, gave_up);
    batch_set_list(batch, COLUMN_FIRED, row, pending->fired.items, (size_t)pending->fired.count);
    batch_set_list(batch, COLUMN_CONSTRAINTS, row, changed->items,
                   ints_sort_unique(changed->items, changed->count));
    batch_set_list(batch, COLUMN_GAVE_UP, row, gave_up->items,
                   ints_sort_unique(gave_up->items, gave_up->count));
}

static void finish_row(Labeller *labeller, Batch *batch, int row) {
    Pending *pending = &labeller->pending.items[row - labeller->first];
    const Sentence *sentence = &labeller->sentences.items[row - labeller->first];
    if (pending->is_context) {
        batch_set_list(batch, COLUMN_FIRED, row, pending->fired.items, (size_t)pending->fired.count);
        return;
    }
    if (pending->is_repeat) {
        repeats_recall(&labeller->repeats, pending->repeat, batch, row);
        if (values_need_calendar(labeller->options.rules->values)) /* this turn may be of another day */
            valuer_run(&labeller->valuer, batch, row, true);
        return;
    }
    batch_set_integer(batch, COLUMN_STATUS, row,
                      pending->has_tokens             ? ROW_LABELLED
                      : batch_is_rejected(batch, row) ? ROW_REJECTED
                                                      : ROW_EMPTY);
    if (pending->has_tokens) {
        const Choice choice = decide_intent(labeller, sentence, pending);
        if (!pending->ruled_slots)
            decide_spans(labeller, sentence, pending);
        batch_set_labels(batch, SET_PREDICTED, row, &pending->bound);
        batch_set_name(batch, COLUMN_BEST_INTENT, row, choice.intent);
        batch_set_real(batch, COLUMN_CONFIDENCE, row, choice.confidence);
        set_rules(labeller, sentence->constraints, pending, batch, row);
        valuer_run(&labeller->valuer, batch, row,
                   !widens_spans(labeller, pending) || sentence->constraints != NULL);
    }
    repeats_remember(&labeller->repeats, pending->repeat, batch, row);
}

/* The step has long since pushed a row's things out of the cache. Each link of the chain to them is asked for
 * a row before the next. */
static void prefetch_rows(const Labeller *labeller, size_t index) {
    if (index + 3 >= labeller->sentences.count)
        return;
    const Sentence *sentences = labeller->sentences.items + index;
    memory_prefetch(&sentences[3], sizeof *sentences);
    memory_prefetch(&labeller->pending.items[index + 3], sizeof(Pending));
    if (sentences[2].features.length > 0) {
        __builtin_prefetch(labeller->pending.items[index + 2].fired.items);
        __builtin_prefetch(sentences[2].tags);
        __builtin_prefetch(sentences[2].features.intent_evidence.starts);
        memory_prefetch(sentences[2].intents, MEMORY_ALIGNMENT);
        memory_prefetch(sentences[2].features.origins, 3 * MEMORY_ALIGNMENT);
    }
    if (labeller->ngrams != NULL)
        ngram_scorer_expect(labeller->ngrams, sentences[1].features.numbers, sentences[1].features.length);
}

/* Whole calls, from `first` on. */
static Range choose_step(const Labeller *labeller, const Batch *batch, int first) {
    const Model *model = labeller->options.model;
    const int scores =
        model == NULL ? 0
                      : dict_count(&model->intents) +
                            (labeller->options.keep_tag_logits ? USUAL_TOKENS * model_tag_count(model) : 0);
    const int most = MIN(labeller->step_rows, 1 + STEP_SCORES / (1 + scores));
    Range rows = {first, first};
    for (size_t bytes = 0; rows.end < batch->rows && rows.end - first < most && bytes < STEP_BYTES;)
        for (const int end = batch_call(batch, rows.end).end; rows.end < end; rows.end++)
            bytes += batch_text(batch, COLUMN_TEXT, rows.end).size;
    return rows;
}

static bool is_call(const Labeller *labeller, const Batch *batch, Range call) {
    return labeller->options.lone_rows_are_calls || batch_number(batch, COLUMN_TURN, call.start) != NONE;
}

/* Flags see what was said, and a call's row only what masking leaves. */
static void finish_calls(Labeller *labeller, Batch *batch) {
    const RuleSet *rules = labeller->options.rules;
    Arena scratch = {0};
    BATCH_EACH_CALL(call, batch)
        if (is_call(labeller, batch, call)) {
            arena_reset(&scratch);
            call_raise_flags(batch, call, rules, &labeller->text, &scratch);
        }
    if (labeller->masker != NULL)
        masker_run(labeller->masker, batch);
    BATCH_EACH_CALL(call, batch)
        if (is_call(labeller, batch, call)) {
            arena_reset(&scratch);
            batch_sum_up_call(batch, call, &scratch);
            if (!label_options_predict_reasons(&labeller->options))
                call_take_first_reason(batch, call, rules);
        }
    arena_free(&scratch);
}

bool labeller_step(Labeller *labeller, Batch *batch, Range *rows) {
    if (rows->end == 0) {
        batch_clear_set(batch, SET_PREDICTED);
        batch_clear_set(batch, SET_CALL);
    }
    if (rows->end == batch->rows) {
        finish_calls(labeller, batch);
        return false;
    }
    *rows = choose_step(labeller, batch, rows->end);
    labeller->first = rows->start;
    roll_call_take(&labeller->roll, batch, *rows);
    labeller->pending.count = labeller->sentences.count = 0;
    arena_reset(&labeller->arena);
    repeats_make_room(&labeller->repeats);
    for (Range call = {.end = rows->start}; call.end < rows->end;) {
        call = batch_call(batch, call.end);
        start_call(labeller, batch, call);
    }
    if (labeller->predictor != NULL)
        predictor_run(labeller->predictor, labeller->sentences.items, (int)labeller->sentences.count,
                      &labeller->arena);
    for (int row = rows->start; row < rows->end; row++) {
        prefetch_next_texts(batch_text(batch, COLUMN_TEXT, row));
        prefetch_rows(labeller, (size_t)(row - rows->start));
        finish_row(labeller, batch, row);
    }
    return true;
}

void labeller_limit_steps(Labeller *labeller, int rows) {
    labeller->step_rows = MIN(rows, STEP_ROWS);
}

void labeller_run(Labeller *labeller, Batch *batch) {
    for (Range rows = {0}; labeller_step(labeller, batch, &rows);)
        continue;
}

const float *labeller_probabilities(const Labeller *labeller, int row) {
    return labeller->pending.items[row - labeller->first].probabilities;
}

const Opinions *labeller_opinions(const Labeller *labeller, int row) {
    return labeller->pending.items[row - labeller->first].opinions;
}

const Sentence *labeller_sentence(const Labeller *labeller, int row) {
    return &labeller->sentences.items[row - labeller->first];
}

void labeller_advise(Labeller *labeller, const float *advice) {
    labeller->advice = advice;
}

RollCall *labeller_roll_call(Labeller *labeller) {
    return &labeller->roll;
}

void label_batch(Batch *batch, const LabelOptions *options) {
    Labeller *labeller = labeller_create(options);
    labeller_run(labeller, batch);
    labeller_destroy(labeller);
}
