#include "encoder/safetensors.h"

#include <float.h>
#include <math.h>

#include "base/file.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "safetensors files are little-endian");

struct StoredType {
    const char *name;
    size_t size;
    void (*widen)(float *values, const char *bytes, size_t count);
};

static void widen_f32(float *values, const char *bytes, size_t count) {
    memcpy(values, bytes, count * sizeof *values);
}

static uint32_t half_at(const char *bytes, size_t index) {
    uint16_t half = 0;
    memcpy(&half, bytes + index * sizeof half, sizeof half);
    return half;
}

/* A bfloat16 is the upper half of a float. */
static void widen_bf16(float *values, const char *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const uint32_t bits = half_at(bytes, i) << 16;
        memcpy(&values[i], &bits, sizeof bits);
    }
}

/* With its fields moved to a float's places, only the exponent's bias is wrong: by 127 - 15. */
static void widen_f16(float *values, const char *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const uint32_t half = half_at(bytes, i);
        const uint32_t bits = (half & 0x8000) << 16 | (half & 0x7FFF) << 13;
        memcpy(&values[i], &bits, sizeof bits);
        values[i] = (half & 0x7C00) == 0x7C00 ? NAN : values[i] * 0x1p112F;
    }
}

static const StoredType TYPES[] = {{"F32", 4, widen_f32}, {"F16", 2, widen_f16}, {"BF16", 2, widen_bf16}};

/* Where a tensor's bytes lie in the data; false if the entry does not say. */
static bool read_offsets(const Json *entry, int64_t *start, int64_t *end) {
    const Json *first = json_first(json_member(entry, "data_offsets"));
    return first != NULL && str_to_integer(first->text, start) &&
           str_to_integer(json_text(first->next), end) && *start >= 0 && *start <= *end;
}

static bool check_extents(const Safetensors *file, Error *error) {
    if (file->header->kind != JSON_OBJECT)
        return FAIL_DAMAGED(error, file->path, "its header lists no tensors");
    int64_t needed = 0;
    JSON_EACH_MEMBER(entry, file->header) {
        int64_t start = 0;
        int64_t end = 0;
        if (!str_is(entry->key, "__metadata__") && !read_offsets(entry, &start, &end))
            return FAIL_DAMAGED(error, file->path, "%.*s has no valid data_offsets", STR_BRIEF(entry->key));
        needed = MAX(needed, end);
    }
    return (size_t)needed <= file->data.size ||
           FAIL_DAMAGED(error, file->path, "it has %zu bytes of weights, and its header promises %zu",
                        file->data.size, (size_t)needed);
}

static bool refuse_other_forms(HubFolder *folder, Str module, Error *error) {
    const char *pickle = hub_path(folder, module, "pytorch_model.bin");
    const char *index = hub_path(folder, module, "model.safetensors.index.json");
    if (path_exists(index))
        return FAIL_UNSUPPORTED(error, index, "the weights are split over several files");
    return !path_exists(pickle) ||
           FAIL(error,
                "%s is a Python pickle, which retag does not read; download model.safetensors beside it, or "
                "convert it in Python: SentenceTransformer('%s').save('NEW_FOLDER')",
                pickle, folder->root);
}

bool safetensors_open(Safetensors *file, HubFolder *folder, Str module, Error *error) {
    *file = (Safetensors){.path = hub_path(folder, module, "model.safetensors")};
    if (!(path_exists(file->path) || refuse_other_forms(folder, module, error)) ||
        !hub_map(folder, file->path, &file->mapping, error))
        return false;
    uint64_t size = 0;
    memcpy(&size, file->mapping.data, MIN(sizeof size, file->mapping.size));
    if (file->mapping.size < sizeof size || size > file->mapping.size - sizeof size)
        return FAIL_DAMAGED(error, file->path, "it does not start with a whole safetensors header");
    file->data = str_after(file->mapping, sizeof size + size);
    file->header =
        hub_parse(folder, file->path, str_slice(file->mapping, sizeof size, sizeof size + size), error);
    return file->header != NULL && check_extents(file, error);
}

/* A checkpoint that was saved with a task's head puts the model's kind before each name. */
static const Json *find_entry(const Safetensors *file, const char *name) {
    JSON_EACH_MEMBER(entry, file->header) {
        const size_t dot = str_find(entry->key, '.');
        if (str_is(entry->key, name) ||
            (dot < entry->key.size && str_is(str_after(entry->key, dot + 1), name)))
            return entry;
    }
    return NULL;
}

static bool has_shape(const Json *entry, int rows, int columns) {
    const Json *first = json_first(json_member(entry, "shape"));
    int size = 0;
    if (first == NULL || first->next == NULL)
        return rows == 1 && hub_integer(first, columns, columns, &size);
    return hub_integer(first, rows, rows, &size) && hub_integer(first->next, columns, columns, &size) &&
           first->next->next == NULL;
}

static bool is_finite(const StoredTensor *tensor) {
    float *values = NEW_ARRAY(float, tensor->columns);
    int bad = 0;
    for (int row = 0; row < tensor->rows; row++) {
        stored_tensor_read(tensor, row, values);
        for (int i = 0; i < tensor->columns; i++)
            bad |= !(fabsf(values[i]) <= FLT_MAX);
    }
    free(values);
    return !bad;
}

bool safetensors_find(const Safetensors *file, const char *name, int rows, int columns, StoredTensor *tensor,
                      Error *error) {
    const Json *entry = find_entry(file, name);
    if (entry == NULL)
        return FAIL_UNSUPPORTED(error, file->path, "it lacks %s, which config.json calls for", name);
    const StoredType *type = NULL;
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        type = str_is(hub_text(entry, "dtype"), TYPES[i].name) ? &TYPES[i] : type;
    if (type == NULL)
        return FAIL_UNSUPPORTED(error, file->path, "%s has the type \"%.*s\", not F32, F16 or BF16", name,
                                STR_BRIEF(hub_text(entry, "dtype")));
    int64_t start = 0;
    int64_t end = 0;
    if (!has_shape(entry, rows, columns) || !read_offsets(entry, &start, &end) ||
        (size_t)(end - start) != (size_t)rows * (size_t)columns * type->size)
        return FAIL_DAMAGED(error, file->path, "%s is not %d by %d, as config.json has it", name, rows,
                            columns);
    *tensor = (StoredTensor){file->data.data + start, type, rows, columns};
    return is_finite(tensor) || FAIL_DAMAGED(error, file->path, "%s holds a value that is not finite", name);
}

void stored_tensor_read(const StoredTensor *tensor, int row, float *values) {
    const size_t columns = (size_t)tensor->columns;
    tensor->type->widen(values, tensor->bytes + (size_t)row * columns * tensor->type->size, columns);
}
