#include "encoder/pooling.h"

#include <math.h>

/* Older folders have a flag for each mode, and newer ones the name of the mode. */
static const struct {
    const char *flag, *name;
} MODES[] = {
    [SUBWORDS_FIRST] = {"pooling_mode_cls_token", "cls"},
    [SUBWORDS_MAXIMUM] = {"pooling_mode_max_tokens", "max"},
    [SUBWORDS_MEAN] = {"pooling_mode_mean_tokens", "mean"},
    [SUBWORDS_SUM_OVER_ROOT] = {"pooling_mode_mean_sqrt_len_tokens", "mean_sqrt_len_tokens"},
};

bool pooling_load(SubwordPooling *pooling, HubFolder *folder, Str module, Error *error) {
    const char *path = hub_path(folder, module, "config.json");
    const Json *config = hub_read(folder, path, error);
    if (config == NULL)
        return false;
    int flags = 0;
    JSON_EACH_MEMBER(member, config)
        flags += str_starts_with(member->key, "pooling_mode_") && str_is(member->text, "true");
    const Json *named = json_member(config, "pooling_mode");
    for (size_t i = 0; i < COUNT_OF(MODES); i++)
        if (named != NULL ? str_is(named->text, MODES[i].name)
                          : flags == 1 && hub_flag(config, MODES[i].flag, false)) {
            *pooling = (SubwordPooling)i;
            return true;
        }
    return FAIL_UNSUPPORTED(error, path,
                            "the pooling is not just one of cls, max, mean and mean_sqrt_len_tokens");
}

static void divide(float *vector, int width, float divisor) {
    for (int i = 0; i < width; i++)
        vector[i] /= divisor;
}

void pooling_run(SubwordPooling pooling, Matrix states, float *vector) {
    const int width = states.columns;
    memcpy(vector, states.data, (size_t)width * sizeof *vector);
    for (int row = 1; row < states.rows && pooling != SUBWORDS_FIRST; row++) {
        const float *state = matrix_row(states, row);
        for (int i = 0; i < width; i++)
            vector[i] = pooling == SUBWORDS_MAXIMUM ? MAX(vector[i], state[i]) : vector[i] + state[i];
    }
    if (pooling == SUBWORDS_MEAN)
        divide(vector, width, (float)states.rows);
    if (pooling == SUBWORDS_SUM_OVER_ROOT)
        divide(vector, width, sqrtf((float)states.rows));
}

void pooling_normalise(float *vector, int width) {
    double squares = 0;
    for (int i = 0; i < width; i++)
        squares += (double)vector[i] * (double)vector[i];
    if (squares > 0)
        divide(vector, width, (float)sqrt(squares));
}
