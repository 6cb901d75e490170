#include "read/transcript_turns.h"

#include <math.h>

#include "base/dict.h"
#include "read/fields.h"

/* Some tools number the speakers afresh on each channel, and then the channel is the party. */
static bool channels_share_speakers(const SpeechVector *turns) {
    Dict speakers = {0};
    Str *channels = NEW_ARRAY(Str, turns->count); /* by speaker */
    bool shared = false;
    for (const Speech *turn = turns->items; !shared && turn != NULL && turn < turns->items + turns->count;
         turn++) {
        if (turn->speaker == NULL || turn->channel == NULL)
            continue;
        const int known = dict_count(&speakers);
        const int speaker = dict_add(&speakers, turn->speaker->text);
        if (speaker == known)
            channels[speaker] = turn->channel->text;
        shared = !str_equal(channels[speaker], turn->channel->text);
    }
    dict_free(&speakers);
    free(channels);
    return shared;
}

/* One that is no length of time, such as a date, stays as it is written. */
static void add_time(JsonMaker *record, const char *key, double seconds, const Json *written) {
    if (isfinite(seconds))
        json_add_text(record, key, JSON_NUMBER, arena_printf(record->arena, "%.15g", seconds));
    else
        json_add(record, str_from(key), written);
}

/* Lists of words and tokens would be many times the size of the text, and masking could not follow it into
 * them, nor into its other spellings. */
static void add_own_fields(JsonMaker *record, const Transcript *transcript, const Json *object,
                           const Json *text) {
    const Recogniser *tool = transcript->tool;
    const ReadOptions *options = &transcript->origin->reader->options;
    JSON_EACH_MEMBER(field, object) {
        const bool is_counter = tool->ids_count && field->kind == JSON_NUMBER && str_is(field->key, "id");
        const bool is_tags =
            field->child != NULL && field_is_text(field) && !name_is_among(field->key, "words tokens");
        const bool is_added = name_is_among(field->key, "text speaker start end") ||
                              (field->child != NULL && name_is_among(field->key, "time timestamp")) ||
                              (str_is(field->key, "call_id") && json_member(record->root, "call_id") != NULL);
        const Str best = str_from(tool->best);
        const bool has_best =
            field->kind == JSON_OBJECT && names_match(field->key, str_slice(best, 0, str_find(best, '.')));
        if (field != text && !is_added && !has_best &&
            (field->kind != JSON_ARRAY || is_tags || options->labelled) &&
            !(options->confidential && name_is_among(field->key, tool->spellings)))
            json_add(record, is_counter ? STR("segment") : field->key, field);
    }
}

static const Json *make_turn(const Transcript *transcript, const Speech *turn, const Json *call,
                             bool by_channel) {
    const Recogniser *tool = transcript->tool;
    JsonMaker record = json_make(transcript->arena, JSON_OBJECT);
    const Json *text = transcript->is_joined ? NULL : turn->field;
    if (transcript->is_joined || (text != NULL && text->kind == JSON_STRING))
        json_add_text(&record, "text", JSON_STRING, turn->text);
    json_add(&record, STR("call_id"), call);
    json_add(&record, STR("speaker"),
             turn->channel != NULL && (by_channel || turn->speaker == NULL) ? turn->channel : turn->speaker);
    add_time(&record, "start", turn->start, recogniser_find(turn->place, tool->start));
    add_time(&record, "end", turn->end, recogniser_find(turn->place, tool->end));
    if (transcript->is_joined) {
        json_add(&record, str_from(tool->channel), turn->channel);
    } else {
        add_own_fields(&record, transcript, turn->place, text);
        add_own_fields(&record, transcript, recogniser_find(turn->place, tool->best), text);
    }
    return record.root;
}

/* A document that has a call id of the usual kind is somebody's log, and all its fields matter. */
static const Json *find_inherited(const Transcript *transcript, bool is_log) {
    const Recogniser *tool = transcript->tool;
    const Json *document = transcript->origin->document;
    JsonMaker kept = json_make(transcript->arena, JSON_OBJECT);
    for (const Json *field = document->child; field != NULL; field = field->next)
        if (is_log || name_is_among(field->key, tool->kept) || str_is(str_from(tool->kept), "*"))
            if (!name_is_among(field->key, "text call_id results response words"))
                json_add(&kept, field->key, field);
    return origin_inherit(transcript->origin, kept.root, NULL, transcript->origin->inherited);
}

const Json *transcript_find_own_call(const Origin *origin) {
    const Json around = {.kind = JSON_OBJECT, .child = (Json *)origin->inherited};
    const Json *call = role_find(&(ReadOptions){0}, origin->document, ROLE_CALL);
    return call != NULL ? call : role_find(&(ReadOptions){0}, &around, ROLE_CALL);
}

/* The pieces of a call fill a file, or a list in it. */
static Str name_whole(Origin origin) {
    if (!origin.is_inner)
        return str_from(origin.reader->path);
    while (origin.suffix.size > 0 && origin.suffix.data[--origin.suffix.size] != '.') {
    }
    return origin_name(&origin);
}

void transcript_add_turns(const Transcript *transcript) {
    const Recogniser *tool = transcript->tool;
    const Origin *origin = transcript->origin;
    const bool is_turn = tool->list == NULL && tool->words == NULL;
    const Json *usual = is_turn ? NULL : transcript_find_own_call(origin);
    const Json *call = usual != NULL ? usual : recogniser_find(origin->document, tool->call);
    const Json *inherited =
        is_turn
            ? origin->inherited
            : find_inherited(transcript, role_find(&(ReadOptions){0}, origin->document, ROLE_CALL) != NULL);
    const Str name = tool->is_piece ? name_whole(*origin) : origin_name(origin);
    const bool by_channel = channels_share_speakers(&transcript->speech);
    call = call != NULL && call->text.size > 0 && call->text.size <= KEPT_OF_LONG_ROW ? call : NULL;
    for (size_t i = 0; i < transcript->speech.count; i++) {
        const Speech *turn = &transcript->speech.items[i];
        origin_add(origin, turn->place,
                   (Record){.value = make_turn(transcript, turn, call, by_channel),
                            .inherited = inherited,
                            .call = name});
    }
}
