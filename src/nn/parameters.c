#include "nn/parameters.h"

#include <assert.h>

enum { ALIGNED_FLOATS = MEMORY_ALIGNMENT / sizeof(float) };

int parameters_declare(Parameters *parameters, const char *name, Parameter parameter) {
    assert(dict_find(&parameters->names, str_from(name)) == NONE);
    assert(parameter.kind != PARAMETER_TABLE || parameters_table(parameters) == NULL);
    VECTOR_PUSH(parameters->list, parameter);
    return dict_add(&parameters->names, str_from(name));
}

static void place(Parameters *parameters, ParameterKind kind) {
    for (size_t i = 0; i < parameters->list.count; i++) {
        Parameter *parameter = &parameters->list.items[i];
        if (parameter->kind != kind)
            continue;
        parameter->offset = parameters->count;
        parameters->count += ROUND_UP((size_t)parameter->rows * (size_t)parameter->columns, ALIGNED_FLOATS);
    }
}

void parameters_allocate(Parameters *parameters) {
    place(parameters, PARAMETER_DENSE);
    parameters->dense_count = parameters->count;
    place(parameters, PARAMETER_STATE);
    place(parameters, PARAMETER_TABLE);
    parameters->values = memory_aligned_zeroed(parameters->count, sizeof(float));
}

void parameters_randomise(Parameters *parameters, Random random) {
    for (int id = 0; id < dict_count(&parameters->names); id++) {
        const Parameter *parameter = &parameters->list.items[id];
        Random own = random_fork(random, str_hash(dict_key(&parameters->names, id), 0));
        float *values = parameters->values + parameter->offset;
        for (size_t i = 0; i < (size_t)parameter->rows * (size_t)parameter->columns; i++)
            values[i] = parameter->centre + parameter->spread * (2 * random_uniform(&own) - 1);
    }
}

void parameters_free(Parameters *parameters) {
    dict_free(&parameters->names);
    VECTOR_FREE(parameters->list);
    free(parameters->values);
    *parameters = (Parameters){0};
}

const Parameter *parameters_table(const Parameters *parameters) {
    for (size_t i = 0; i < parameters->list.count; i++)
        if (parameters->list.items[i].kind == PARAMETER_TABLE)
            return &parameters->list.items[i];
    return NULL;
}

void gradients_init(Gradients *gradients, const Parameters *parameters) {
    float *values = memory_aligned_zeroed(parameters->count, sizeof(float));
    *gradients = (Gradients){.values = values, .dense = values};
}

void gradients_free(Gradients *gradients) {
    free(gradients->values);
    VECTOR_FREE(gradients->rows);
}
