#include "corpus/json.h"

#include <yajl/yajl_parse.h>

typedef struct {
    Arena *arena;
    Json **tails[JSON_DEPTH_LIMIT + 1]; /* by depth: where the next value goes */
    int depth;
    Str key;
} Builder;

static Json *add_value(Builder *builder, JsonKind kind, Str text) {
    Json *value = ARENA_ARRAY(builder->arena, Json, 1);
    *value = (Json){.kind = kind, .key = builder->key, .text = text};
    builder->key = STR("");
    *builder->tails[builder->depth] = value;
    builder->tails[builder->depth] = &value->next;
    return value;
}

static int add_copy(Builder *builder, JsonKind kind, Str text) {
    add_value(builder, kind, arena_str(builder->arena, text));
    return true;
}

static int open_container(Builder *builder, JsonKind kind) {
    if (builder->depth == JSON_DEPTH_LIMIT)
        return false;
    Json *container = add_value(builder, kind, STR(""));
    builder->tails[++builder->depth] = &container->child;
    return true;
}

static int on_null(void *builder) {
    return add_copy(builder, JSON_NULL, STR(""));
}
static int on_boolean(void *builder, int value) {
    return add_copy(builder, JSON_BOOLEAN, value ? STR("true") : STR("false"));
}
static int on_number(void *builder, const char *text, size_t size) {
    return add_copy(builder, JSON_NUMBER, (Str){text, size});
}
static int on_string(void *builder, const unsigned char *text, size_t size) {
    return add_copy(builder, JSON_STRING, (Str){(const char *)text, size});
}
static int on_object(void *builder) {
    return open_container(builder, JSON_OBJECT);
}
static int on_array(void *builder) {
    return open_container(builder, JSON_ARRAY);
}

static int on_key(void *context, const unsigned char *text, size_t size) {
    Builder *builder = context;
    builder->key = arena_str(builder->arena, (Str){(const char *)text, size});
    return true;
}

static int on_close(void *context) {
    ((Builder *)context)->depth--;
    return true;
}

/* Whether a \u escape with one of these second digits after `d` stands at `position`. */
static bool is_surrogate(Str text, size_t position, const char *digits) {
    const Str rest = str_after(text, MIN(position, text.size));
    return rest.size >= 6 && str_starts_with(rest, "\\u") && ascii_lower(rest.data[2]) == 'd' &&
           rest.data[3] != '\0' && strchr(digits, ascii_lower(rest.data[3])) != NULL;
}

/* YAJL would drop the character after half a pair, or give invalid UTF-8. */
static Str mend_surrogates(Str text, Arena *arena) {
    char *copy = NULL;
    for (size_t i = str_find(text, '\\'); i < text.size; i += str_find(str_after(text, i), '\\')) {
        const bool paired = is_surrogate(text, i, "89ab") && is_surrogate(text, i + 6, "cdef");
        if (!paired && is_surrogate(text, i, "89abcdef")) {
            copy = copy != NULL ? copy : arena_copy(arena, text.data, text.size, 1);
            memory_copy(copy + i + 2, "fffd", 4);
        }
        i = MIN(i + (paired ? 12 : 2), text.size);
    }
    return copy != NULL ? (Str){copy, text.size} : text;
}

const Json *json_parse(Str text, Arena *arena, Str *fault) {
    static const yajl_callbacks CALLBACKS = {on_null,   on_boolean, NULL,     NULL,     on_number, on_string,
                                             on_object, on_key,     on_close, on_array, on_close};
    Json *root = NULL;
    Builder builder = {.arena = arena, .tails = {&root}};
    text = mend_surrogates(text, arena);
    yajl_handle parser = yajl_alloc(&CALLBACKS, NULL, &builder);
    yajl_config(parser, yajl_dont_validate_strings, 1);
    yajl_status status = yajl_parse(parser, (const unsigned char *)text.data, text.size);
    status = status == yajl_status_ok ? yajl_complete_parse(parser) : status;
    if (status == yajl_status_client_canceled) {
        *fault = arena_printf(arena, "nested more than %d deep", JSON_DEPTH_LIMIT);
    } else if (status != yajl_status_ok) {
        unsigned char *message = yajl_get_error(parser, 0, NULL, 0);
        *fault = arena_str(arena, str_trim(str_from((const char *)message)));
        yajl_free_error(parser, message);
    }
    yajl_free(parser);
    return status == yajl_status_ok ? root : NULL;
}

const Json *json_member(const Json *object, const char *key) {
    for (const Json *member = object->kind == JSON_OBJECT ? object->child : NULL; member != NULL;
         member = member->next)
        if (str_is(member->key, key))
            return member;
    return NULL;
}

void json_write(Buffer *out, const Json *value) {
    if (value->kind == JSON_STRING) {
        buffer_append_json(out, value->text);
    } else if (value->kind != JSON_ARRAY && value->kind != JSON_OBJECT) {
        buffer_append(out, value->kind == JSON_NULL ? STR("null") : value->text);
    } else {
        buffer_push(out, value->kind == JSON_ARRAY ? '[' : '{');
        for (const Json *child = value->child; child != NULL; child = child->next) {
            if (value->kind == JSON_OBJECT) {
                buffer_append_json(out, child->key);
                buffer_push(out, ':');
            }
            json_write(out, child);
            buffer_append(out, child->next != NULL ? STR(",") : STR(""));
        }
        buffer_push(out, value->kind == JSON_ARRAY ? ']' : '}');
    }
}
