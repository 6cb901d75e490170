/* Reads tokenizer.json, and the settings that other files of the folder add to it. */
#include "encoder/tokeniser.h"

static bool load_word_mark(SubwordTokeniser *tokeniser, const Json *json) {
    const Str scheme = hub_text(json, "prepend_scheme");
    glyphs_decode(&tokeniser->word, hub_text(json, "replacement"));
    if (tokeniser->word.count != 1 || (scheme.size > 0 && !str_is(scheme, "always")))
        return false;
    tokeniser->word_mark = tokeniser->word.items[0];
    return hub_flag(json, "add_prefix_space", true) && hub_flag(json, "split", true);
}

/* Metaspace can only be the last step. */
static bool load_splitting(SubwordTokeniser *tokeniser, const Json *json, const char *path, Error *error) {
    const Str type = hub_text(json, "type");
    if (str_is(type, "Sequence")) {
        JSON_EACH(step, json_member(json, "pretokenizers"))
            if (!load_splitting(tokeniser, step, path, error))
                return false;
        return true;
    }
    const bool bert = str_is(type, "BertPreTokenizer");
    const bool splits = bert || str_is(type, "WhitespaceSplit");
    tokeniser->splits_at_spaces |= splits;
    tokeniser->splits_at_punctuation |= bert;
    return (tokeniser->word_mark == 0 &&
            (splits || (str_is(type, "Metaspace") && load_word_mark(tokeniser, json)))) ||
           FAIL_UNSUPPORTED(error, path, "the pre_tokenizer \"%.*s\" is not supported as it is set up here",
                            STR_BRIEF(type));
}

static const Json *second_of(const Json *list) {
    const Json *first = json_first(list);
    return first != NULL ? first->next : NULL;
}

/* The one id that an item of a template stands for, or NULL. */
static const Json *template_id(const Json *processor, const Json *item) {
    const Str name = hub_text(json_member(item, "SpecialToken"), "id");
    const Json *ids = json_member(json_member(json_member(processor, "special_tokens"), name.data), "ids");
    return second_of(ids) == NULL ? json_first(ids) : NULL;
}

/* BERT's and RoBERTa's processors name the marks; a template must be a mark, the text and a mark. */
static bool load_marks(SubwordTokeniser *tokeniser, const Json *processor, int id_count, const char *path,
                       Error *error) {
    const Json *opening = second_of(json_member(processor, "cls"));
    const Json *closing = second_of(json_member(processor, "sep"));
    const Json *template = json_member(processor, "single");
    const Json *text = second_of(template);
    if (text != NULL && json_member(text, "Sequence") != NULL && text->next != NULL &&
        text->next->next == NULL) {
        opening = template_id(processor, json_first(template));
        closing = template_id(processor, text->next);
    }
    return (hub_integer(opening, 0, id_count - 1, &tokeniser->opening) &&
            hub_integer(closing, 0, id_count - 1, &tokeniser->closing)) ||
           FAIL_UNSUPPORTED(error, path,
                            "the post_processor does not put one known token on each side of a text");
}

static bool load_added(SubwordTokeniser *tokeniser, const Json *list, int id_count, const char *path,
                       Error *error) {
    JSON_EACH(item, list) {
        const Str content = hub_text(item, "content");
        AddedSubword added = {.takes_left = hub_flag(item, "lstrip", false),
                              .takes_right = hub_flag(item, "rstrip", false)};
        if (!hub_integer(json_member(item, "id"), 0, id_count - 1, &added.id))
            return FAIL_DAMAGED(error, path, "the added token \"%.*s\" is not among the model's %d",
                                STR_BRIEF(content), id_count);
        if (hub_flag(item, "single_word", false))
            return FAIL_UNSUPPORTED(error, path, "the added token \"%.*s\" asks for single_word",
                                    STR_BRIEF(content));
        const bool normalised = hub_flag(item, "normalized", false);
        const GlyphVector *spelling = &tokeniser->word;
        glyphs_decode(&tokeniser->word, content);
        if (normalised)
            spelling = normaliser_run(&tokeniser->normaliser, spelling->items, spelling->count);
        VECTOR_APPEND(added.spelling, spelling->items, spelling->count);
        AddedSubwordVector *kind = normalised ? &tokeniser->normalised : &tokeniser->raw;
        VECTOR_PUSH(*kind, added);
    }
    return true;
}

/* The limit in tokenizer.json is never the one that sentence-transformers uses. */
static int choose_limit(const Json *sentence, const Json *settings, int longest) {
    int limit = longest;
    if (!hub_integer(json_member(sentence, "max_seq_length"), 2, INT32_MAX, &limit))
        hub_integer(json_member(settings, "model_max_length"), 2, INT32_MAX, &limit);
    return MIN(limit, longest);
}

bool tokeniser_load(SubwordTokeniser *tokeniser, HubFolder *folder, Str module, int longest, int id_count,
                    Error *error) {
    const char *path = hub_path(folder, module, "tokenizer.json");
    const Json *sentence = hub_read(folder, hub_path(folder, module, "sentence_bert_config.json"), error);
    const Json *settings =
        sentence != NULL ? hub_read_optional(folder, hub_path(folder, module, "tokenizer_config.json"), error)
                         : NULL;
    const Json *json = settings != NULL ? hub_read(folder, path, error) : NULL;
    if (json == NULL)
        return false;
    tokeniser->limit = choose_limit(sentence, settings, longest);
    if (hub_flag(sentence, "do_lower_case", false))
        normaliser_add_lower_case(&tokeniser->casing);
    return segmenter_load(&tokeniser->segmenter, json_member(json, "model"), id_count, path, error) &&
           normaliser_load(&tokeniser->normaliser, json_member(json, "normalizer"), settings, path, error) &&
           load_splitting(tokeniser, json_member(json, "pre_tokenizer"), path, error) &&
           load_marks(tokeniser, json_member(json, "post_processor"), id_count, path, error) &&
           load_added(tokeniser, json_member(json, "added_tokens"), id_count, path, error);
}

static void free_added(AddedSubwordVector *added) {
    for (size_t i = 0; i < added->count; i++)
        VECTOR_FREE(added->items[i].spelling);
    VECTOR_FREE(*added);
}

void tokeniser_free(SubwordTokeniser *tokeniser) {
    free_added(&tokeniser->raw);
    free_added(&tokeniser->normalised);
    normaliser_free(&tokeniser->casing);
    normaliser_free(&tokeniser->normaliser);
    segmenter_free(&tokeniser->segmenter);
    VECTOR_FREE(tokeniser->text);
    VECTOR_FREE(tokeniser->word);
}
