/* JSON documents as particular tools write them. Speech recognisers' turns all get the same names for
 * call, speaker and times, which are in seconds. */
#include "read/nested.h"

#include "base/utf8.h"
#include "read/fields.h"

static void add_record(Reader *reader, int64_t line, const Json *value, Dialect dialect) {
    VECTOR_PUSH(reader->records, (Record){.line = line, .value = value, .dialect = dialect});
}

static bool add_rasa(Reader *reader, const Json *document, int64_t line) {
    const Json *data = json_member(document, "rasa_nlu_data");
    for (const Json *list = data != NULL ? data->child : NULL; list != NULL; list = list->next)
        JSON_EACH(example, str_ends_with(list->key, "_examples") ? list : NULL)
            if (example->kind == JSON_OBJECT)
                add_record(reader, line + example->line, example, DIALECT_RASA);
            else
                reader_add_rejected(reader, line + example->line, example->text,
                                    "the example is not an object");
    return data != NULL;
}

static void add_number(JsonMaker *object, const char *key, int value) {
    json_add_text(object, key, JSON_NUMBER, arena_printf(object->arena, "%d", value));
}

/* The text comes in pieces, of which some are slots. */
static void add_snips_utterance(Reader *reader, const Json *utterance, Str intent, int64_t line) {
    Arena *arena = &reader->document;
    JsonMaker record = json_make(arena, JSON_OBJECT);
    JsonMaker slots = json_make(arena, JSON_ARRAY);
    Buffer *text = &reader->scratch;
    bool whole = json_member(utterance, "data") != NULL;
    int length = 0;
    text->count = 0;
    JSON_EACH(piece, json_member(utterance, "data")) {
        const Json *words = json_member(piece, "text");
        const Json *label =
            json_member(piece, json_member(piece, "slot_name") != NULL ? "slot_name" : "entity");
        JsonMaker slot = json_make(arena, JSON_OBJECT);
        whole &= words != NULL;
        json_add(&slot, STR("label"), label);
        add_number(&slot, "start", length);
        add_number(&slot, "end", length += utf8_length(json_text(words)));
        json_add(&slots, STR(""), json_text(label).size > 0 ? slot.root : NULL);
        buffer_append(text, json_text(words));
    }
    json_add_text(&record, "text", JSON_STRING, arena_str(arena, buffer_str(text)));
    json_add_text(&record, "intent", JSON_STRING, str_slice(intent, 0, utf8_skip(intent, 0, 512)));
    json_add(&record, STR("slots"), slots.root);
    if (whole)
        add_record(reader, line + utterance->line, record.root, DIALECT_PLAIN);
    else
        reader_add_rejected(reader, line + utterance->line, buffer_str(text),
                            "the utterance needs a list `data` of pieces, each with a `text`");
}

/* The benchmark's files map intents to lists of utterances. A Snips NLU dataset has that map under
 * `intents`, and each list under `utterances`. */
static const Json *snips_utterances(const Json *intent) {
    return intent->kind == JSON_OBJECT ? json_member(intent, "utterances") : intent;
}

static bool add_snips(Reader *reader, const Json *document, int64_t line) {
    const Json *intents =
        json_member(document, "intents") != NULL ? json_member(document, "intents") : document;
    bool found = false;
    for (const Json *intent = intents->kind == JSON_OBJECT ? intents->child : NULL; intent != NULL;
         intent = intent->next) {
        const Json *first = json_first(snips_utterances(intent));
        found |=
            json_member(json_first(json_member(first, "data")), "text") != NULL && first->child->next == NULL;
    }
    for (const Json *intent = found ? intents->child : NULL; intent != NULL; intent = intent->next)
        JSON_EACH(utterance, snips_utterances(intent))
            add_snips_utterance(reader, utterance, intent->key, line);
    return found;
}

/* Where a recogniser keeps the parts of a turn. */
typedef struct {
    const char *turns, *call; /* in the document */
    const char *text, *speaker, *start, *end;
    double units_a_second;
    bool has_unique_ids;
} Recogniser;

static const Recogniser RECOGNISERS[] = {
    /* Amazon Transcribe Call Analytics, and its plain jobs */
    {"Transcript", "JobName", "Content", "ParticipantRole", "BeginOffsetMillis", "EndOffsetMillis", 1000,
     true},
    {"results.audio_segments", "jobName", "transcript", "speaker_label", "start_time", "end_time", 1, false},
    /* Whisper and WhisperX, and whisper.cpp */
    {"segments", "call_id", "text", "speaker", "start", "end", 1, false},
    {"transcription", "call_id", "text", "speaker", "offsets.from", "offsets.to", 1000, false},
};

static void add_time(JsonMaker *record, const char *key, const Json *time, double units_a_second) {
    double value = 0;
    if (str_to_number(json_text(time), &value))
        json_add_text(record, key, JSON_NUMBER, arena_printf(record->arena, "%.15g", value / units_a_second));
    else
        json_add(record, str_from(key), time);
}

/* Lists of words and tokens would be many times the size of the text, and stay behind. */
static const Json *make_turn(Arena *arena, const Recogniser *tool, const Json *call, const Json *turn) {
    JsonMaker record = json_make(arena, JSON_OBJECT);
    const Json *text = json_member(turn, tool->text);
    if (text != NULL && text->kind == JSON_STRING)
        json_add_text(&record, "text", JSON_STRING, str_trim(text->text));
    json_add(&record, STR("call_id"), call);
    json_add(&record, STR("speaker"), json_member(turn, tool->speaker));
    add_time(&record, "start", field_find(turn, str_from(tool->start)), tool->units_a_second);
    add_time(&record, "end", field_find(turn, str_from(tool->end)), tool->units_a_second);
    for (const Json *field = turn->kind == JSON_OBJECT ? turn->child : NULL; field != NULL;
         field = field->next) {
        const bool is_counter =
            !tool->has_unique_ids && field->kind == JSON_NUMBER && str_is(field->key, "id");
        const bool is_added =
            str_is(field->key, "speaker") || str_is(field->key, "start") || str_is(field->key, "end");
        if (field != text && field->kind != JSON_ARRAY && !is_added)
            json_add(&record, is_counter ? STR("segment") : field->key, field);
    }
    return record.root;
}

/* A log of some other make may well have `segments` too. That is left to the general search, which
 * keeps every field of the call, unless it also has the whole text or its language, as Whisper's does. */
static bool is_written_by(const Recogniser *tool, const Json *document, const Json *turns) {
    const Json *first = json_first(turns);
    if (turns == NULL || turns->kind != JSON_ARRAY)
        return false;
    if (first == NULL)
        return str_is(json_text(json_member(document, "JobStatus")), "COMPLETED");
    if (json_member(first, tool->text) == NULL || field_find(first, str_from(tool->start)) == NULL)
        return false;
    return strcmp(tool->turns, "segments") != 0 || json_member(document, "text") != NULL ||
           json_member(document, "language") != NULL || json_member(document, "word_segments") != NULL;
}

static bool add_turns(Reader *reader, const Json *document, int64_t line) {
    for (const Recogniser *tool = RECOGNISERS; tool < RECOGNISERS + COUNT_OF(RECOGNISERS); tool++) {
        const Json *turns = field_find(document, str_from(tool->turns));
        const Json *call = json_member(document, tool->call);
        if (!is_written_by(tool, document, turns))
            continue;
        call = call != NULL && call->child == NULL && call->text.size <= KEPT_OF_LONG_ROW ? call : NULL;
        JSON_EACH(turn, turns)
            add_record(reader, line + turn->line, make_turn(&reader->document, tool, call, turn),
                       DIALECT_PLAIN);
        return true;
    }
    return false;
}

bool shapes_add_records(Reader *reader, const Json *document, int64_t line) {
    return add_rasa(reader, document, line) || add_snips(reader, document, line) ||
           add_turns(reader, document, line);
}
