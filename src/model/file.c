/* Model files. One holds no time, host, rank count or path, so equal training gives equal bytes. */
#include <math.h>

#include "model/model.h"

const StoreFormat MODEL_FORMAT = {"model", 2};

static const struct {
    const char *name;
    size_t offset;
} CURVES[] = {
    {"history/loss", offsetof(Epoch, loss)},
    {"history/gradient_norm", offsetof(Epoch, gradient_norm)},
    {"history/dev_accuracy", offsetof(Epoch, dev_accuracy)},
    {"history/dev_f1", offsetof(Epoch, dev_f1)},
};

static char *weights_name(const Model *model, int id) {
    return str_format("weights/%s", dict_key(&model->parameters.names, id).data);
}

static void put_history(const Model *model, Store *store) {
    double *values = NEW_ARRAY(double, model->history.count);
    for (size_t curve = 0; curve < COUNT_OF(CURVES); curve++) {
        for (size_t i = 0; i < model->history.count; i++)
            memcpy(&values[i], (const char *)&model->history.items[i] + CURVES[curve].offset, sizeof(double));
        store_put_array(store, CURVES[curve].name, TYPE_FLOAT64, values, (int64_t)model->history.count, 0);
    }
    free(values);
}

static void get_history(Model *model, Store *store) {
    const int64_t epochs = store_length(store, CURVES[0].name);
    double *values = NEW_ARRAY(double, epochs);
    VECTOR_ZERO(model->history, epochs);
    for (size_t curve = 0; curve < COUNT_OF(CURVES); curve++) {
        store_get_array(store, CURVES[curve].name, TYPE_FLOAT64, values, epochs);
        for (int64_t i = 0; i < epochs; i++)
            memcpy((char *)&model->history.items[i] + CURVES[curve].offset, &values[i], sizeof(double));
    }
    free(values);
}

static void put_judges(const Model *model, Store *store) {
    const Ngrams *ngrams = &model->ngrams;
    store_put_array(store, "blend", TYPE_FLOAT64, model->blend.weights, BLEND_COUNT, 0);
    store_put_integer(store, "blend_intent_rows", model->blend.intent_rows);
    store_put_integer(store, "blend_slot_rows", model->blend.slot_rows);
    store_put_array(store, "balance", TYPE_FLOAT32, model->balance.items, (int64_t)model->balance.count, 0);
    store_put_strings(store, "trust/rule", &model->trust.rules.keys);
    store_put_array(store, "trust/value", TYPE_FLOAT32, model->trust.values.items,
                    (int64_t)model->trust.values.count, 0);
    store_put_strings(store, "ngrams/text", &ngrams->keys.keys);
    store_put_array(store, "ngrams/idf", TYPE_FLOAT32, ngrams->idf.items, (int64_t)ngrams->idf.count, 0);
    store_put_array(store, "ngrams/weights", TYPE_FLOAT32, ngrams->weights.items,
                    (int64_t)ngrams->weights.count, 0);
    store_put_strings(store, "tagger/text", &model->tagger.keys.keys);
    store_put_array(store, "tagger/weights", TYPE_FLOAT32, model->tagger.weights.items,
                    (int64_t)model->tagger.weights.count, 0);
}

static void get_finite(Store *store, const char *name, float *values, int64_t count) {
    store_get_array(store, name, TYPE_FLOAT32, values, count);
    for (int64_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            store_reject(store, name);
}

static void get_floats(Store *store, const char *name, FloatVector *values, int64_t count) {
    VECTOR_ZERO(*values, count);
    get_finite(store, name, values->items, count);
}

static void get_blend(Model *model, Store *store) {
    Blend *blend = &model->blend;
    blend->format_1 = store_version(store) < 2;
    blend->weights[BLEND_UNMATCHED] = blend->weights[BLEND_RECORD] = blend->weights[BLEND_SLOT_RECORD] = 1;
    store_get_array(store, "blend", TYPE_FLOAT64, blend->weights,
                    blend->format_1 ? BLEND_RECORD : BLEND_COUNT);
    for (int part = 0; part < BLEND_COUNT; part++)
        if (!isfinite(blend->weights[part]))
            store_reject(store, "blend");
    if (blend->format_1)
        return;
    blend->intent_rows = store_get_integer(store, "blend_intent_rows");
    blend->slot_rows = store_get_integer(store, "blend_slot_rows");
    get_floats(store, "balance", &model->balance, dict_count(&model->intents));
}

static void get_judges(Model *model, Store *store) {
    Ngrams *ngrams = &model->ngrams;
    get_blend(model, store);
    store_get_dict(store, "trust/rule", &model->trust.rules);
    get_floats(store, "trust/value", &model->trust.values, dict_count(&model->trust.rules));
    store_get_dict(store, "ngrams/text", &ngrams->keys);
    const int64_t keys = dict_count(&ngrams->keys);
    get_floats(store, "ngrams/idf", &ngrams->idf, keys);
    get_floats(store, "ngrams/weights", &ngrams->weights,
               keys > 0 ? (keys + 1) * dict_count(&model->intents) : 0);
    store_get_dict(store, "tagger/text", &model->tagger.keys);
    const int64_t features = dict_count(&model->tagger.keys);
    get_floats(store, "tagger/weights", &model->tagger.weights,
               features > 0 ? (features + 1) * model_tag_count(model) : 0);
}

static void put_calls(const Model *model, Store *store) {
    store_put_strings(store, "context/vocabulary", &model->context_words.keys);
    store_put_strings(store, "speakers/learnt", &model->speakers.keys);
    store_put_strings(store, "speakers/other", &model->other_speakers.keys);
    const Reasons *reasons = &model->reasons;
    store_put_strings(store, "labels/reasons", &reasons->names.keys);
    store_put_strings(store, "reasons/vocabulary", &reasons->words.keys);
    store_put_array(store, "reasons/idf", TYPE_FLOAT32, reasons->idf.items, (int64_t)reasons->idf.count, 0);
    store_put_array(store, "reasons/weights", TYPE_FLOAT32, reasons->weights.items,
                    (int64_t)reasons->weights.count, 0);
}

static void get_calls(Model *model, Store *store) {
    store_get_dict(store, "context/vocabulary", &model->context_words);
    store_get_dict(store, "speakers/learnt", &model->speakers);
    store_get_dict(store, "speakers/other", &model->other_speakers);
    Reasons *reasons = &model->reasons;
    store_get_dict(store, "labels/reasons", &reasons->names);
    store_get_dict(store, "reasons/vocabulary", &reasons->words);
    get_floats(store, "reasons/idf", &reasons->idf, dict_count(&reasons->words));
    get_floats(store, "reasons/weights", &reasons->weights,
               (int64_t)reasons_rows(reasons) * dict_count(&reasons->names));
}

bool model_save(const Model *model, const char *path, Error *error) {
    Store *store = store_create(path, &MODEL_FORMAT, error);
    if (store == NULL)
        return false;
    Buffer settings = {0};
    settings_write(&model->settings, &settings);
    store_put_text(store, "settings", buffer_str(&settings));
    VECTOR_FREE(settings);
    store_put_integer(store, "seed", model->seed);
    store_put_integer(store, "examples", model->examples);
    store_put_integer(store, "best_epoch", model->best_epoch);
    store_put_strings(store, "vocabulary", &model->words.keys);
    store_put_strings(store, "labels/intents", &model->intents.keys);
    store_put_strings(store, "labels/slots", &model->slots.keys);
    store_put_strings(store, "rule_files/name", &model->rules.names);
    store_put_strings(store, "rule_files/content", &model->rules.contents);
    put_history(model, store);
    put_judges(model, store);
    put_calls(model, store);
    for (int id = 0; id < dict_count(&model->parameters.names); id++) {
        const Matrix matrix = model_matrix(model, id);
        char *name = weights_name(model, id);
        store_put_array(store, name, TYPE_FLOAT32, matrix.data, matrix.rows, matrix.columns);
        free(name);
    }
    const bool ok = store_publish(store, error);
    store_close(store);
    return ok;
}

static void get_weights(Model *model, Store *store) {
    model_declare_weights(model);
    for (int id = 0; id < dict_count(&model->parameters.names); id++) {
        const Matrix matrix = model_matrix(model, id);
        char *name = weights_name(model, id);
        get_finite(store, name, matrix.data, (int64_t)matrix.rows * matrix.columns);
        free(name);
    }
    if (!nn_memory_is_valid(model_memory(model, &model->weights.intent), dict_count(&model->intents)))
        store_reject(store, "weights/intent/memory/labels");
    if (!nn_memory_is_valid(model_memory(model, &model->weights.slot), model_tag_count(model)))
        store_reject(store, "weights/slot/memory/labels");
}

static bool read_model(Model *model, Store *store, const char *path, Error *error) {
    const Str settings = store_get_text(store, "settings", &model->arena);
    model->checksum = store_checksum(store);
    model->seed = store_get_integer(store, "seed");
    model->examples = store_get_integer(store, "examples");
    model->best_epoch = store_get_integer(store, "best_epoch");
    store_get_dict(store, "vocabulary", &model->words);
    store_get_dict(store, "labels/intents", &model->intents);
    store_get_dict(store, "labels/slots", &model->slots);
    store_get_strings(store, "rule_files/name", &model->rules.names, &model->arena);
    store_get_strings(store, "rule_files/content", &model->rules.contents, &model->arena);
    if (model->rules.names.count != model->rules.contents.count)
        store_reject(store, "rule_files");
    get_history(model, store);
    get_judges(model, store);
    if (store_version(store) >= 2)
        get_calls(model, store);
    if (!store_check(store, error))
        return false;
    if (!settings_read(&model->settings, settings, "settings", error)) {
        error->status = STATUS_FAILED;
        return FAIL_WITHIN(error, "%s needs a newer retag: ", path);
    }
    if (store_version(store) < 2)
        model->settings.context = 0;
    get_weights(model, store);
    return store_check(store, error);
}

Model *model_load(const char *path, Error *error) {
    Store *store = store_open(path, &MODEL_FORMAT, error);
    if (store == NULL)
        return NULL;
    const Settings defaults = settings_default();
    Model *model = model_create(&defaults);
    if (!read_model(model, store, path, error)) {
        model_destroy(model);
        model = NULL;
    }
    store_close(store);
    return model;
}
