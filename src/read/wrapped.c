#include "read/wrapped.h"

#include "read/dialogue.h"
#include "read/fields.h"
#include "read/transcripts.h"

enum { DEPTH_LIMIT = 6, ITEMS_TRIED = 8 };

static bool has_text(const Json *object) {
    return object != NULL && object->kind == JSON_OBJECT &&
           field_is_text(role_find(&(ReadOptions){0}, object, ROLE_TEXT));
}

/* Its own rows come before any that a recogniser's response inside it would give. */
static bool has_own_rows(const Json *object) {
    for (const Json *member = object->child; member != NULL; member = member->next)
        if (has_text(json_first(member)) && dialogue_names_turns(member))
            return true;
    return has_text(object);
}

static const char *add_within(Origin origin, int depth);

static const char *add_value(const Origin *outer, const Json *value, Str suffix, int depth) {
    if (value->child == NULL)
        return NULL;
    Origin origin = *outer;
    origin.document = value;
    origin.is_inner = true;
    if (suffix.size > 0)
        origin.suffix = arena_printf(&origin.reader->document, "%.*s%s%.*s", STR_ARGS(outer->suffix),
                                     outer->suffix.size > 0 ? "." : "", STR_ARGS(suffix));
    const char *tool = value->kind == JSON_OBJECT ? transcript_add_records(&origin) : NULL;
    return tool != NULL ? tool : add_within(origin, depth + 1);
}

/* In a list of transcripts, anything else is a rejected row. */
static const char *add_items(const Origin *origin, int depth) {
    const Json *unjudged = origin->document->child;
    const char *found = NULL;
    int number = 1;
    for (const Json *item = unjudged; item != NULL && (found != NULL || number <= ITEMS_TRIED);
         item = item->next, number++) {
        const char *tool =
            add_value(origin, item, arena_printf(&origin->reader->document, "%d", number), depth);
        found = found != NULL ? found : tool;
        for (; found != NULL && unjudged != item->next; unjudged = unjudged->next)
            if (unjudged != item || tool == NULL)
                origin_reject(origin, unjudged, "the item is no transcript, as the others in its list are");
    }
    return found;
}

/* Google maps the names of recordings to results, and writes each under an old name and a new one. */
static const char *add_members(const Origin *origin, int depth) {
    const Json *object = origin->document;
    const Json *repeated =
        field_find(object, STR("inlineResult")) != NULL ? json_member(object, "transcript") : NULL;
    JsonMaker plain = json_make(&origin->reader->document, JSON_OBJECT);
    Origin inner = *origin;
    const char *found = NULL;
    for (const Json *member = object->child; member != NULL; member = member->next)
        json_add(&plain, member->key, origin_is_flat(member) ? member : NULL);
    inner.inherited = origin_inherit(origin, plain.root, NULL, origin->inherited);
    for (const Json *member = object->child; member != NULL; member = member->next) {
        const bool is_name = str_count(member->key, '/') + str_count(member->key, '.') > 0 || found != NULL;
        const char *tool = member == repeated
                               ? NULL
                               : add_value(&inner, member, is_name ? str_brief(member->key) : STR(""), depth);
        found = found != NULL ? found : tool;
    }
    return found;
}

static const char *add_within(Origin origin, int depth) {
    if (depth > DEPTH_LIMIT || origin_is_flat(origin.document) || has_own_rows(origin.document))
        return NULL;
    return origin.document->kind == JSON_ARRAY ? add_items(&origin, depth) : add_members(&origin, depth);
}

const char *wrapped_add_records(const Origin *origin) {
    const Reader *reader = origin->reader;
    const size_t first = reader->records.count;
    const char *tool = reader->options.text_column == NULL ? add_within(*origin, 0) : NULL;
    const bool would_lose_text = tool != NULL && reader->records.count == first &&
                                 dialogue_has_text(&reader->options, origin->document);
    return would_lose_text ? NULL : tool;
}
