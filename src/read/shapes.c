#include "read/shapes.h"

#include "base/utf8.h"
#include "read/fields.h"
#include "read/inputs.h"
#include "read/label_studio.h"
#include "read/recognisers.h"
#include "read/spans.h"
#include "read/transcripts.h"

static bool add_rasa(const Origin *origin) {
    const Json *data = json_member(origin->document, "rasa_nlu_data");
    for (const Json *list = data != NULL ? data->child : NULL; list != NULL; list = list->next)
        JSON_EACH(example, str_ends_with(list->key, "_examples") ? list : NULL)
            if (example->kind == JSON_OBJECT)
                origin_add(origin, example, (Record){.value = example, .dialect = DIALECT_RASA});
            else
                origin_reject(origin, example, "the example is not an object");
    return data != NULL;
}

/* The text comes in pieces, of which some are slots. */
static void add_snips_utterance(const Origin *origin, const Json *utterance, Str intent) {
    Reader *reader = origin->reader;
    Arena *arena = &reader->document;
    JsonMaker record = json_make(arena, JSON_OBJECT);
    JsonMaker slots = json_make(arena, JSON_ARRAY);
    Buffer *text = &reader->scratch;
    bool whole = json_member(utterance, "data") != NULL;
    int length = 0;
    text->count = 0;
    JSON_EACH(piece, json_member(utterance, "data")) {
        const Json *words = json_member(piece, "text");
        const Json *label = recogniser_find(piece, "slot_name entity alias");
        JsonMaker slot = json_make(arena, JSON_OBJECT);
        whole &= words != NULL;
        json_add(&slot, STR("label"), label);
        json_add(&slot, STR("start"), json_of_integer(arena, length));
        length += utf8_length(json_text(words));
        json_add(&slot, STR("end"), json_of_integer(arena, length));
        json_add(&slots, STR(""), json_text(label).size > 0 ? slot.root : NULL);
        buffer_append(text, json_text(words));
    }
    json_add_text(&record, "text", JSON_STRING, arena_str(arena, buffer_str(text)));
    json_add_text(&record, "intent", JSON_STRING, str_slice(intent, 0, utf8_skip(intent, 0, 512)));
    json_add(&record, STR("slots"), slots.root);
    if (whole)
        origin_add(origin, utterance, (Record){.value = record.root});
    else
        reader_add_rejected(reader, origin->line + utterance->line, buffer_str(text),
                            "the utterance needs a list `data` of pieces, each with a `text`");
}

/* The benchmark's files map intents to lists of utterances. A Snips NLU dataset has that map under
 * `intents`, and each list under `utterances`. */
static const Json *snips_utterances(const Json *intent) {
    return intent->kind == JSON_OBJECT ? json_member(intent, "utterances") : intent;
}

static bool add_snips(const Origin *origin) {
    const Json *document = origin->document;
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
            add_snips_utterance(origin, utterance, intent->key);
    return found;
}

/* Its phrases come in pieces too, in a file that is named INTENT_usersays_LANGUAGE.json. */
static bool add_dialogflow(const Origin *origin) {
    if (json_member(origin->document, "isTemplate") == NULL ||
        json_first(json_member(origin->document, "data")) == NULL)
        return false;
    const Str name = input_bare_name(origin->reader->path);
    const size_t end = str_search(name, "_usersays_");
    add_snips_utterance(
        origin, origin->document,
        reader_repair_document(origin->reader, str_slice(name, 0, end < name.size ? end : 0)));
    return true;
}

static void add_spacy_paragraph(const Origin *origin, const Json *paragraph) {
    Arena *arena = &origin->reader->document;
    JsonMaker record = json_make(arena, JSON_OBJECT);
    JsonMaker words = json_make(arena, JSON_ARRAY);
    JsonMaker tags = json_make(arena, JSON_ARRAY);
    JsonMaker scores = json_make(arena, JSON_OBJECT);
    JSON_EACH(sentence, json_member(paragraph, "sentences"))
        JSON_EACH(token, json_member(sentence, "tokens")) {
            if (str_trim(json_text(json_member(token, "orth"))).size == 0)
                continue;
            json_add(&words, STR(""), json_member(token, "orth"));
            json_add(&tags, STR(""), json_member(token, "ner"));
        }
    JSON_EACH(category, json_member(paragraph, "cats"))
        json_add(&scores, json_text(json_member(category, "label")), json_member(category, "value"));
    const Json *raw = tokens_spell(words.root, json_text(json_member(paragraph, "raw")))
                          ? json_member(paragraph, "raw")
                          : NULL;
    json_add(&record, STR("text"), raw);
    json_add(&record, STR("tokens"), raw == NULL || origin->reader->options.labelled ? words.root : NULL);
    json_add(&record, STR("ner_tags"),
             tags.root->child != NULL && origin->reader->options.labelled ? tags.root : NULL);
    json_add(&record, STR("cats"), scores.root->child != NULL ? scores.root : NULL);
    origin_add(origin, paragraph, (Record){.value = record.root});
}

/* The training format of spaCy 2. */
static bool add_spacy(const Origin *origin) {
    const Json *paragraphs = json_member(origin->document, "paragraphs");
    if (paragraphs == NULL || field_find(paragraphs, STR("0.sentences.0.tokens.0.orth")) == NULL)
        return false;
    JSON_EACH(paragraph, paragraphs)
        add_spacy_paragraph(origin, paragraph);
    return true;
}

/* Tools that write a plain record for each example need no row: labels.c knows their fields. */
static const struct {
    const char *name;
    bool (*add)(const Origin *origin);
} SHAPES[] = {{"Rasa", add_rasa},
              {"Snips", add_snips},
              {"Dialogflow", add_dialogflow},
              {"Label Studio", label_studio_add_records},
              {"spaCy", add_spacy}};

const char *shapes_add_records(const Origin *origin) {
    if (origin->document->kind != JSON_OBJECT)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++)
        if (SHAPES[i].add(origin))
            return SHAPES[i].name;
    return transcript_add_records(origin);
}
