#include "base/json.h"

#include <inttypes.h>
#include <yajl/yajl_parse.h>

typedef struct {
    Arena *arena;
    Json **tails[JSON_DEPTH_LIMIT + 1]; /* by depth: where the next value goes */
    int depth;
    Str key;
    yajl_handle parser; /* NULL once it has taken all of the text */
    Str text;
    size_t counted; /* the bytes that `line` accounts for */
    int line, values;
} JsonBuilder;

static int current_line(JsonBuilder *builder) {
    const size_t taken = builder->parser != NULL ? yajl_get_bytes_consumed(builder->parser) : 0;
    if (taken > builder->counted && taken <= builder->text.size) {
        builder->line += (int)str_count(str_slice(builder->text, builder->counted, taken), '\n');
        builder->counted = taken;
    }
    return builder->line;
}

static Json *add_value(JsonBuilder *builder, JsonKind kind, Str text) {
    Json *value = ARENA_ARRAY(builder->arena, Json, 1);
    *value = (Json){.kind = kind, .line = current_line(builder), .key = builder->key, .text = text};
    builder->values++;
    builder->key = STR("");
    *builder->tails[builder->depth] = value;
    builder->tails[builder->depth] = &value->next;
    return value;
}

static int add_copy(JsonBuilder *builder, JsonKind kind, Str text) {
    add_value(builder, kind, arena_str(builder->arena, text));
    return builder->values <= JSON_VALUE_LIMIT;
}

static int open_container(JsonBuilder *builder, JsonKind kind) {
    if (builder->depth == JSON_DEPTH_LIMIT)
        return false;
    Json *container = add_value(builder, kind, STR(""));
    builder->tails[++builder->depth] = &container->child;
    return builder->values <= JSON_VALUE_LIMIT;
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
    JsonBuilder *builder = context;
    builder->key = arena_str(builder->arena, (Str){(const char *)text, size});
    return true;
}

static int on_close(void *context) {
    ((JsonBuilder *)context)->depth--;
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

/* Past the string that opens at `start`. A line end closes it, so that a lost quote spoils one line. */
static size_t string_end(Str text, size_t start) {
    size_t i = start + 1;
    while (i < text.size && text.data[i] != '"' && text.data[i] != '\n')
        i += text.data[i] == '\\' ? 2 : 1;
    return MIN(i + 1, text.size);
}

size_t json_extent(Str text) {
    size_t depth = 0;
    for (size_t i = 0; i < text.size;) {
        const char c = text.data[i];
        const bool closes = c == '}' || c == ']';
        if (depth == 0 && i > 0 && (closes || c == ',' || c == '\n'))
            return i;
        i = c == '"' ? string_end(text, i) : i + 1;
        depth += c == '{' || c == '[';
        depth -= closes && depth > 0;
        if (depth == 0 && (closes || c == '"'))
            return i;
    }
    return text.size;
}

static Str replace_non_numbers(Str text, Arena *arena) {
    Buffer mended = {0};
    for (size_t i = 0, end = 0; i < text.size; i = end) {
        end = text.data[i] == '"' ? string_end(text, i) : i + 1;
        while (text.data[i] != '"' && end < text.size && ascii_is_letter(text.data[end]) &&
               (text.data[i] == '-' || ascii_is_letter(text.data[i])))
            end++;
        const Str word = str_slice(text, i, end);
        const bool replaced = str_is(word, "NaN") || str_is(word, "Infinity") || str_is(word, "-Infinity");
        buffer_append(&mended, replaced ? STR("null") : word);
    }
    return arena_keep(arena, &mended);
}

static Str describe_fault(const JsonBuilder *builder, yajl_handle parser, yajl_status status) {
    if (status == yajl_status_client_canceled)
        return builder->values > JSON_VALUE_LIMIT
                   ? arena_printf(builder->arena, "more than %d values", JSON_VALUE_LIMIT)
                   : arena_printf(builder->arena, "nested more than %d deep", JSON_DEPTH_LIMIT);
    unsigned char *message = yajl_get_error(parser, 0, NULL, 0);
    const Str copy = arena_str(builder->arena, str_trim(str_from((const char *)message)));
    yajl_free_error(parser, message);
    return copy;
}

static const Json *parse_strictly(Str text, Arena *arena, JsonFault *fault) {
    static const yajl_callbacks CALLBACKS = {on_null,   on_boolean, NULL,     NULL,     on_number, on_string,
                                             on_object, on_key,     on_close, on_array, on_close};
    Json *root = NULL;
    JsonBuilder builder = {.arena = arena, .tails = {&root}, .text = text};
    yajl_handle parser = builder.parser = yajl_alloc(&CALLBACKS, NULL, &builder);
    yajl_config(parser, yajl_dont_validate_strings, 1);
    yajl_status status = yajl_parse(parser, (const unsigned char *)text.data, text.size);
    current_line(&builder);
    builder.parser = NULL;
    status = status == yajl_status_ok ? yajl_complete_parse(parser) : status;
    if (status != yajl_status_ok)
        *fault = (JsonFault){describe_fault(&builder, parser, status), builder.line};
    yajl_free(parser);
    return status == yajl_status_ok ? root : NULL;
}

const Json *json_parse(Str text, Arena *arena, JsonFault *fault) {
    text = mend_surrogates(text, arena);
    const Json *root = parse_strictly(text, arena, fault);
    if (root == NULL && str_starts_with(fault->message, "lexical") &&
        (str_search(text, "NaN") < text.size || str_search(text, "Infinity") < text.size))
        return parse_strictly(replace_non_numbers(text, arena), arena, fault);
    return root;
}

const Json *json_member(const Json *object, const char *key) {
    const Str name = str_from(key);
    JSON_EACH_MEMBER(member, object)
        if (str_equal(member->key, name))
            return member;
    return NULL;
}

const Json *json_first(const Json *list) {
    return list != NULL && list->kind == JSON_ARRAY ? list->child : NULL;
}

const Json *json_first_member(const Json *object) {
    return object != NULL && object->kind == JSON_OBJECT ? object->child : NULL;
}

Str json_text(const Json *value) {
    return value != NULL ? value->text : STR("");
}

const Json *json_of(Arena *arena, JsonKind kind, Str text) {
    return arena_copy(arena, &(Json){.kind = kind, .text = text}, 1, sizeof(Json));
}

const Json *json_of_integer(Arena *arena, int64_t value) {
    return json_of(arena, JSON_NUMBER, arena_printf(arena, "%" PRId64, value));
}

Json *json_copy(Arena *arena, const Json *value, const Json *omitted) {
    Json *copy = ARENA_ARRAY(arena, Json, 1);
    Json **tail = &copy->child;
    *copy = (Json){value->kind, value->line, arena_str(arena, value->key), arena_str(arena, value->text),
                   NULL,        NULL};
    for (const Json *child = value->child; child != NULL; child = child->next)
        if (child != omitted) {
            *tail = json_copy(arena, child, omitted);
            tail = &(*tail)->next;
        }
    return copy;
}

JsonMaker json_make(Arena *arena, JsonKind kind) {
    Json *root = ARENA_ARRAY(arena, Json, 1);
    *root = (Json){.kind = kind};
    return (JsonMaker){arena, root, &root->child};
}

void json_add(JsonMaker *maker, Str key, const Json *value) {
    if (value == NULL)
        return;
    Json *copy = *maker->tail = ARENA_ARRAY(maker->arena, Json, 1);
    *copy = (Json){value->kind, value->line, key, value->text, value->child, NULL};
    maker->tail = &copy->next;
}

void json_add_text(JsonMaker *maker, const char *key, JsonKind kind, Str text) {
    json_add(maker, str_from(key), &(Json){.kind = kind, .text = text});
}
