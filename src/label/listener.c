#include "label/listener.h"

#include "nn/layers.h"
#include "rules/calls.h"

enum { VOICE_LIMIT = 4096, STRANGERS_SHOWN = 3, SPEAKERS_LISTED = 3 };

/* A speaker as the input spells it. */
typedef struct {
    int party; /* as in ContextTurn */
    bool learnt;
} Voice;

struct Listener {
    const LabelOptions *options;
    const Model *model;
    Dict learnt, others; /* the model's speakers, as the present rules name their parties */
    Dict spellings;
    VECTOR(Voice) voices; /* by spelling */
    int strangers;
    bool met_lone_row;

    bool gives_context;
    int party;
    ContextTurn *turns; /* those with tokens */
    int turn_count;
    IntVector places; /* by turn of the call: among those, or NONE */
    ReasonReader reader;
    IntVector reason_ids;   /* by context word: its id among the words of reasons, or NONE */
    IntVector reason_words; /* of one turn */
    Arena *arena;
    Text scratch;
};

static void add_parties(Listener *listener, Dict *parties, const Dict *speakers) {
    for (int i = 0; i < dict_count(speakers); i++)
        dict_add(parties, ruleset_party(listener->options->rules, dict_key(speakers, i), &listener->scratch));
}

Listener *listener_create(const LabelOptions *options) {
    static const Model NO_MODEL;
    Listener *listener = NEW(Listener);
    listener->options = options;
    listener->model = options->model != NULL ? options->model : &NO_MODEL;
    add_parties(listener, &listener->learnt, &listener->model->speakers);
    add_parties(listener, &listener->others, &listener->model->other_speakers);
    for (int id = 0; id < dict_count(&listener->model->context_words); id++)
        VECTOR_PUSH(listener->reason_ids, dict_find(&listener->model->reasons.words,
                                                    dict_key(&listener->model->context_words, id)));
    return listener;
}

void listener_destroy(Listener *listener) {
    if (listener == NULL)
        return;
    dict_free(&listener->learnt);
    dict_free(&listener->others);
    dict_free(&listener->spellings);
    VECTOR_FREE(listener->voices);
    VECTOR_FREE(listener->places);
    VECTOR_FREE(listener->reason_ids);
    VECTOR_FREE(listener->reason_words);
    reason_reader_free(&listener->reader);
    text_free(&listener->scratch);
    free(listener);
}

void listener_start(Listener *listener, const Batch *batch, Range call, Arena *arena) {
    const Model *model = listener->model;
    const int turns = call.end - call.start;
    listener->gives_context = model_has_context(model) && turns > 1;
    listener->turns = listener->gives_context ? ARENA_ARRAY(arena, ContextTurn, turns) : NULL;
    listener->turn_count = 0;
    listener->places.count = 0;
    listener->arena = arena;
    if (label_options_predict_reasons(listener->options))
        reason_reader_start(&listener->reader, &model->reasons);
    if (model_has_context(model) && !listener->met_lone_row &&
        batch_number(batch, COLUMN_TURN, call.start) == NONE && !batch_is_rejected(batch, call.start)) {
        listener->met_lone_row = true;
        label_options_notice(
            listener->options,
            STR("the model learnt from whole calls, and is less accurate on rows that have no call; give "
                "each row a call id, or name its column with --call-column"));
    }
}

bool listener_wants_words(const Listener *listener) {
    return listener->gives_context || label_options_predict_reasons(listener->options);
}

bool listener_gives_context(const Listener *listener) {
    return listener->gives_context;
}

/* A speaker may be a person's name, which redaction keeps out of the log too. */
static void warn_of_stranger(const Listener *listener, Str party) {
    const int learnt = dict_count(&listener->learnt);
    Buffer line = {0};
    if (listener->options->redaction != NULL)
        buffer_printf(&line, "the model has never met one of the speakers");
    else
        buffer_printf(&line, "the model has never met the speaker \"%.*s\"", STR_BRIEF(party));
    buffer_printf(&line, ", and labels those turns as it learnt to for");
    for (int i = 0; i < MIN(learnt, SPEAKERS_LISTED); i++)
        buffer_printf(&line, "%s \"%.*s\"", i > 0 ? "," : "", STR_BRIEF(dict_key(&listener->learnt, i)));
    buffer_printf(
        &line, "%s; if it is another name of a known speaker, say so in the rules: speaker %.*s: NAME",
        learnt > SPEAKERS_LISTED ? " and others" : "",
        STR_BRIEF(dict_key(dict_count(&listener->others) > 0 ? &listener->others : &listener->learnt, 0)));
    label_options_notice(listener->options, buffer_str(&line));
    VECTOR_FREE(line);
}

static Voice meet(Listener *listener, Str speaker) {
    const Str party = ruleset_party(listener->options->rules, speaker, &listener->scratch);
    const bool learnt = dict_find(&listener->learnt, party) != NONE;
    const bool other = !learnt && dict_find(&listener->others, party) != NONE;
    if (!learnt && !other && party.size > 0 && dict_count(&listener->learnt) > 0 &&
        listener->strangers++ < STRANGERS_SHOWN)
        warn_of_stranger(listener, party);
    return (Voice){context_party(party), !other};
}

bool listener_enter(Listener *listener, Str speaker) {
    if (listener->gives_context)
        VECTOR_PUSH(listener->places, NONE);
    if (speaker.size == 0) {
        listener->party = context_party(speaker);
        return true;
    }
    if (listener->voices.count == VOICE_LIMIT) {
        dict_clear(&listener->spellings);
        listener->voices.count = 0;
    }
    const size_t id = (size_t)dict_add(&listener->spellings, speaker);
    if (id == listener->voices.count)
        VECTOR_PUSH(listener->voices, meet(listener, speaker));
    listener->party = listener->voices.items[id].party;
    return listener->voices.items[id].learnt;
}

/* Most words are looked up once, for both the context and the reason. */
void listener_hear(Listener *listener, const Text *text) {
    if (text_length(text) == 0)
        return;
    const Model *model = listener->model;
    int *words = ARENA_ARRAY(listener->arena, int, text_length(text));
    VECTOR_RESERVE(listener->reason_words, text_length(text));
    int *reason_words = listener->reason_words.items;
    int count = 0;
    int reason_count = 0;
    for (int token = 0; token < text_length(text); token++) {
        const int id = words[count] = dict_find(&model->context_words, text_key(text, token));
        reason_words[reason_count] = id != NONE ? listener->reason_ids.items[id]
                                                : dict_find(&model->reasons.words, text_key(text, token));
        count += id != NONE;
        reason_count += reason_words[reason_count] != NONE;
    }
    if (label_options_predict_reasons(listener->options))
        reason_reader_add_words(&listener->reader, &model->reasons, reason_words, reason_count);
    if (!listener->gives_context)
        return;
    ContextTurn *turn = &listener->turns[listener->turn_count];
    *turn = (ContextTurn){.words = words, .count = count, .party = listener->party};
    context_turn_add_vector(turn, model, listener->arena);
    VECTOR_LAST(listener->places) = listener->turn_count++;
}

CallView listener_view(const Listener *listener, int turn) {
    const int place = listener->gives_context ? listener->places.items[turn] : NONE;
    return place != NONE ? context_of(listener->model, listener->turns, listener->turn_count, place)
                         : (CallView){0};
}

Str listener_reason(Listener *listener, float *confidence) {
    const Reasons *reasons = &listener->model->reasons;
    const int count = dict_count(&reasons->names);
    ReasonReader *reader = &listener->reader;
    *confidence = 0;
    if (reader->turns == 0)
        return STR("");
    float *shares = ARENA_ARRAY(listener->arena, float, count);
    reason_reader_finish(reader);
    reasons_score(reasons, reader->inputs.items, reader->inputs.count, shares);
    const int best = kernels()->argmax(shares, count);
    nn_softmax(shares, count);
    *confidence = shares[best];
    return dict_key(&reasons->names, best);
}
