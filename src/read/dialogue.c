#include "read/dialogue.h"

#include <math.h>

#include "base/dict.h"
#include "read/clock.h"
#include "read/fields.h"
#include "read/spans.h"

enum { ITEMS_JUDGED = 200 };

/* A list with one of the first names holds turns. One with any of the others does if they have speakers. */
#define SURE_NAMES "turns dialogue dialog conversation transcript segments"
#define LIKELY_NAMES SURE_NAMES " utterances messages phrases sentences transcription"

static const ReadOptions USUAL = {0};

bool dialogue_is_pair(const Json *value) {
    const Json *first = json_first(value);
    return first != NULL && first->kind == JSON_STRING && first->next != NULL && first->next->next == NULL;
}

/* The first word of agent_text, userUtterance or "Speaker 1", if that is a party to calls. */
static Str party_of(Str name) {
    size_t size = MIN(name.size, 1);
    while (size < name.size && ascii_is_letter(name.data[size]) &&
           (name.data[size] >= 'a' || name.data[size - 1] < 'a'))
        size++;
    const bool is_known = name_is_among(str_slice(name, 0, size),
                                        "agent customer caller client user system assistant bot advisor "
                                        "adviser operator rep representative human ivr speaker spk");
    return str_slice(name, 0, is_known ? size : 0);
}

Str dialogue_party(const Json *member) {
    const Str party = party_of(member->key);
    const Str rest = str_after(member->key, party.size);
    const Json *text = member->kind == JSON_OBJECT ? role_find(&USUAL, member, ROLE_TEXT) : member;
    const bool says = names_match(rest, STR("")) ||
                      name_is_among(rest, "text utterance transcript message turn says said response input");
    return text != NULL && text->kind == JSON_STRING && says ? party : STR("");
}

static const Json *find_any(const Json *object, const char *names) {
    for (Str rest = str_from(names), name;
         object != NULL && object->kind == JSON_OBJECT && str_next_word(&rest, &name);)
        if (json_text(field_find(object, name)).size > 0)
            return field_find(object, name);
    return NULL;
}

const Json *dialogue_speaker(const Json *turn) {
    return role_find(&USUAL, turn, ROLE_SPEAKER) != NULL
               ? NULL
               : find_any(turn, "speaker_role participant_role speaker_label speaker_name speaker_id sender "
                                "author from");
}

Str dialogue_id(const Json *call) {
    const Str id = json_text(
        find_any(call, "convo_id conv_id dialog_id chat_id interaction_id transcript_id recording_id id"));
    return str_equal(id, str_brief(id)) ? id : STR("");
}

/* Such as AGENT or "Speaker 1". */
static bool is_party(Str name) {
    const size_t size = party_of(name).size;
    return size > 0 && name.size - size <= 3;
}

/* Speakers are fewer than what they say, whereas intents are fewer than their texts. Where none recurs, a
 * list that is named for turns has the shorter ones for speakers. */
static bool pairs_have_speakers(const Json *list, bool is_sure) {
    Dict firsts = {0};
    Dict seconds = {0};
    int count = 0;
    int parties = 0;
    int64_t longer = 0; /* the seconds than the firsts */
    for (const Json *pair = list->child; pair != NULL && count < ITEMS_JUDGED; pair = pair->next, count++)
        if (dialogue_is_pair(pair) && pair->child->next->kind == JSON_STRING) {
            parties += is_party(pair->child->text);
            longer += (int64_t)pair->child->next->text.size - (int64_t)pair->child->text.size;
            dict_add(&firsts, pair->child->text);
            dict_add(&seconds, pair->child->next->text);
        }
    const int more = dict_count(&seconds) - dict_count(&firsts);
    const bool found = ((2 * parties > count || (is_sure && longer > 0)) && more >= 0) ||
                       (2 * dict_count(&firsts) <= count && more > 0);
    dict_free(&firsts);
    dict_free(&seconds);
    return found;
}

/* Elsewhere than in a list of turns, "agent": "Ann" is more likely a name. */
static bool is_exchange(const Json *item, bool among_turns) {
    int parties = 0;
    if (role_find(&USUAL, item, ROLE_TEXT) != NULL)
        return false;
    for (const Json *member = item->child; member != NULL; member = member->next)
        parties += dialogue_party(member).size > 0 && (among_turns || member->kind == JSON_OBJECT ||
                                                       dialogue_party(member).size < member->key.size);
    return parties > 1;
}

ListKind dialogue_judge(const Json *list) {
    const bool is_sure = name_is_among(list->key, SURE_NAMES);
    const bool is_likely = name_is_among(list->key, LIKELY_NAMES);
    int count = 0;
    if (dialogue_is_pair(json_first(list)) && pairs_have_speakers(list, is_sure))
        return LIST_OF_SPEAKER_PAIRS;
    for (const Json *item = json_first(list);
         item != NULL && item->kind == JSON_OBJECT && count++ < ITEMS_JUDGED; item = item->next) {
        if (is_exchange(item, is_sure))
            return LIST_OF_EXCHANGES;
        if (role_find(&USUAL, item, ROLE_SPEAKER) != NULL || (is_likely && dialogue_speaker(item) != NULL))
            return LIST_OF_TURNS;
    }
    return is_sure ? LIST_OF_TURNS : LIST_OF_RECORDS;
}

bool dialogue_names_turns(const Json *list) {
    return name_is_among(list->key, LIKELY_NAMES);
}

bool dialogue_has_text(const ReadOptions *options, const Json *value) {
    bool found =
        value->kind == JSON_OBJECT && str_trim(json_text(role_find(options, value, ROLE_TEXT))).size > 0;
    for (const Json *child = value->child; !found && child != NULL; child = child->next)
        found = child->child != NULL && dialogue_has_text(options, child);
    return found;
}

/* A word takes about half a second, so the two readings lie far to either side of the bound. */
bool dialogue_has_milliseconds(const Json *list) {
    enum { SLOWEST_WORD = 30 }; /* seconds */
    int count = 0;
    int slow = 0;
    for (const Json *item = json_first(list);
         item != NULL && item->kind == JSON_OBJECT && count < ITEMS_JUDGED; item = item->next, count++) {
        int64_t start = 0;
        int64_t end = 0;
        if (!str_to_integer(json_text(role_find(&USUAL, item, ROLE_TIME)), &start) ||
            !str_to_integer(json_text(role_find(&USUAL, item, ROLE_END)), &end) || start < 0 || end < start)
            return false;
        slow +=
            (end - start) / MAX(words_count(json_text(role_find(&USUAL, item, ROLE_TEXT))), 1) > SLOWEST_WORD;
    }
    return 2 * slow > count;
}

bool dialogue_is_timeline(const Json *list) {
    double first = NAN;
    double last = 0;
    JSON_EACH(item, list) {
        double start = 0;
        double end = 0;
        if (item->kind != JSON_OBJECT || role_find(&USUAL, item, ROLE_CALL) != NULL ||
            role_find(&USUAL, item, ROLE_INTENT) != NULL)
            return false;
        const Str written = json_text(role_find(&USUAL, item, ROLE_TIME));
        if (written.size == 0)
            continue; /* WhisperX cannot place a figure */
        if (!str_to_number(written, &start) || turn_time_read(written, false).dated ||
            !str_to_number(json_text(role_find(&USUAL, item, ROLE_END)), &end) || start < last || end < start)
            return false;
        first = fmin(first, start);
        last = start;
    }
    return last > first;
}

const Json *dialogue_beside(const Json *object, Str text) {
    for (const Json *list = object->child; list != NULL; list = list->next) {
        const Json *first = json_first(list);
        if (first == NULL || first->kind != JSON_OBJECT || !name_is_among(list->key, LIKELY_NAMES))
            continue;
        const Str words = str_trim(json_text(role_find(&USUAL, first, ROLE_TEXT)));
        const Str start =
            str_slice(text, 0, MIN(text.size, words.size + 64)); /* with room for a speaker's name */
        return words.size > 0 && memmem(start.data, start.size, words.data, words.size) != NULL &&
                       dialogue_judge(list) == LIST_OF_TURNS
                   ? list
                   : NULL;
    }
    return NULL;
}
