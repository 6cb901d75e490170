#include "read/yaml.h"

#include <yaml.h>

#include "base/dict.h"

/* With its aliases written out, a file may be this many times its size, and this much more. */
enum { GROWTH_LIMIT = 10, GROWTH_ALLOWANCE = 1 << 20 };

typedef struct {
    Json *value; /* NULL while it is still open */
    size_t weight;
    int height;
} Anchor;

typedef struct {
    Json *value, **tail;
    const Json *key; /* in a mapping, the key that waits for its value */
    int anchor, height;
    size_t weight_before;
} Level;

typedef struct {
    Arena *arena;
    Level levels[JSON_DEPTH_LIMIT + 1];
    int depth, values;
    Dict anchor_names;
    VECTOR(Anchor) anchors;
    size_t weight, weight_limit; /* about the bytes of everything so far, written out */
    const char *fault;
} YamlBuilder;

static Json *add_value(YamlBuilder *builder, Json value, int height) {
    Level *level = &builder->levels[builder->depth];
    Json *copy = arena_copy(builder->arena, &value, 1, sizeof value);
    level->height = MAX(level->height, height + 1);
    builder->weight += 1 + value.text.size;
    if (++builder->values > JSON_VALUE_LIMIT)
        builder->fault = arena_printf(builder->arena, "more than %d values", JSON_VALUE_LIMIT).data;
    if (level->value->kind == JSON_OBJECT && level->key == NULL)
        return (Json *)(level->key = copy);
    copy->key = level->key != NULL && level->key->text.size > 0 ? level->key->text : STR("");
    copy->next = NULL;
    level->key = NULL;
    *level->tail = copy;
    level->tail = &copy->next;
    return copy;
}

static int set_anchor(YamlBuilder *builder, const yaml_char_t *name, Anchor anchor) {
    if (name == NULL)
        return NONE;
    const int id = dict_add(&builder->anchor_names, str_from((const char *)name));
    VECTOR_RESIZE(builder->anchors, dict_count(&builder->anchor_names));
    builder->anchors.items[id] = anchor;
    return id;
}

static void add_scalar(YamlBuilder *builder, const yaml_event_t *event) {
    const yaml_scalar_style_t style = event->data.scalar.style;
    const Str text = {(const char *)event->data.scalar.value, event->data.scalar.length};
    const bool is_block = style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE;
    const Json value = {.kind = text.size == 0 && style == YAML_PLAIN_SCALAR_STYLE ? JSON_NULL : JSON_STRING,
                        .line = (int)event->start_mark.line + is_block,
                        .text = arena_str(builder->arena, text)};
    set_anchor(builder, event->data.scalar.anchor, (Anchor){add_value(builder, value, 0), text.size, 0});
}

static void refuse_depth(YamlBuilder *builder) {
    builder->fault = arena_printf(builder->arena, "nested more than %d deep", JSON_DEPTH_LIMIT).data;
}

static void add_alias(YamlBuilder *builder, const yaml_char_t *name) {
    const int id = dict_find(&builder->anchor_names, str_from((const char *)name));
    const Anchor anchor =
        id != NONE && builder->anchors.items != NULL ? builder->anchors.items[id] : (Anchor){0};
    builder->weight += anchor.weight;
    if (anchor.value == NULL)
        builder->fault = "an alias has no anchor before it, or lies inside its own anchor";
    else if (builder->weight > builder->weight_limit)
        builder->fault =
            arena_printf(builder->arena, "aliases make it more than %d times as large", GROWTH_LIMIT).data;
    else if (builder->depth + anchor.height > JSON_DEPTH_LIMIT)
        refuse_depth(builder);
    else
        add_value(builder, *anchor.value, anchor.height);
}

static void open_container(YamlBuilder *builder, JsonKind kind, const yaml_char_t *anchor, size_t line) {
    if (builder->depth == JSON_DEPTH_LIMIT) {
        refuse_depth(builder);
        return;
    }
    Json *value = add_value(builder, (Json){.kind = kind, .line = (int)line}, 0);
    builder->levels[++builder->depth] = (Level){.value = value,
                                                .tail = &value->child,
                                                .anchor = set_anchor(builder, anchor, (Anchor){0}),
                                                .weight_before = builder->weight};
}

static void close_container(YamlBuilder *builder) {
    const Level *level = &builder->levels[builder->depth--];
    Level *outer = &builder->levels[builder->depth];
    outer->height = MAX(outer->height, level->height + 1);
    if (level->anchor != NONE && builder->anchors.items != NULL)
        builder->anchors.items[level->anchor] =
            (Anchor){level->value, builder->weight - level->weight_before, level->height};
}

static void handle(YamlBuilder *builder, const yaml_event_t *event) {
    if (event->type == YAML_SCALAR_EVENT)
        add_scalar(builder, event);
    else if (event->type == YAML_ALIAS_EVENT)
        add_alias(builder, event->data.alias.anchor);
    else if (event->type == YAML_SEQUENCE_START_EVENT)
        open_container(builder, JSON_ARRAY, event->data.sequence_start.anchor, event->start_mark.line);
    else if (event->type == YAML_MAPPING_START_EVENT)
        open_container(builder, JSON_OBJECT, event->data.mapping_start.anchor, event->start_mark.line);
    else if (builder->depth > 0 &&
             (event->type == YAML_SEQUENCE_END_EVENT || event->type == YAML_MAPPING_END_EVENT))
        close_container(builder);
}

/* For a forbidden character libyaml gives only the offset. */
static JsonFault parser_fault(const yaml_parser_t *parser, Str text) {
    const size_t line = parser->error == YAML_READER_ERROR
                            ? str_count(str_slice(text, 0, MIN(parser->problem_offset, text.size)), '\n')
                            : parser->problem_mark.line;
    return (JsonFault){str_from(parser->problem != NULL ? parser->problem : "out of memory"), (int)line};
}

static bool run(YamlBuilder *builder, yaml_parser_t *parser, Str text, JsonFault *fault) {
    for (bool ended = false; !ended;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event)) {
            *fault = parser_fault(parser, text);
            return false;
        }
        handle(builder, &event);
        ended = event.type == YAML_STREAM_END_EVENT || builder->fault != NULL;
        *fault = (JsonFault){str_from(builder->fault), (int)event.start_mark.line};
        yaml_event_delete(&event);
    }
    return builder->fault == NULL;
}

const Json *yaml_parse(Str text, Arena *arena, JsonFault *fault) {
    Json *documents = json_make(arena, JSON_ARRAY).root;
    YamlBuilder builder = {.arena = arena,
                           .levels = {{.value = documents, .tail = &documents->child}},
                           .weight_limit = GROWTH_LIMIT * text.size + GROWTH_ALLOWANCE};
    yaml_parser_t parser;
    *fault = (JsonFault){STR("out of memory"), 0};
    if (!yaml_parser_initialize(&parser))
        return NULL;
    yaml_parser_set_input_string(&parser, (const unsigned char *)(text.size > 0 ? text.data : ""), text.size);
    const bool ok = run(&builder, &parser, text, fault);
    yaml_parser_delete(&parser);
    dict_free(&builder.anchor_names);
    VECTOR_FREE(builder.anchors);
    return ok ? documents : NULL;
}
