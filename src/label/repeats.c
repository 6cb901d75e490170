#include "label/repeats.h"

/* When full it starts afresh, and the common texts are soon back. */
enum { TEXT_BYTES = 256, TEXT_LIMIT = 1 << 15, ARENA_BYTES = 16 << 20 };

bool repeats_note(Repeats *repeats, Str text) {
    if (repeats->rows.count == 0 &&
        (dict_count(&repeats->texts) >= TEXT_LIMIT || repeats->bytes >= ARENA_BYTES)) {
        dict_clear(&repeats->texts);
        arena_reset(&repeats->arena);
        repeats->predictions.count = repeats->bytes = 0;
    }
    const int known = dict_count(&repeats->texts);
    const int id = text.size <= TEXT_BYTES ? dict_add(&repeats->texts, text) : NONE;
    VECTOR_PUSH(repeats->rows, id);
    return id != NONE && id < known;
}

static const void *keep(Repeats *repeats, const void *items, int count, size_t size) {
    repeats->bytes += (size_t)count * size;
    return arena_copy(&repeats->arena, items, (size_t)count, size);
}

/* Labels point into the model or the rules, which outlive this. */
static void remember(Repeats *repeats, Prediction prediction) {
    prediction.labels.spans =
        keep(repeats, prediction.labels.spans, prediction.labels.span_count, sizeof(Span));
    prediction.fired = keep(repeats, prediction.fired, prediction.fired_count, sizeof(int));
    prediction.gave_up = keep(repeats, prediction.gave_up, prediction.gave_up_count, sizeof(int));
    prediction.constraints = keep(repeats, prediction.constraints, prediction.constraint_count, sizeof(int));
    VECTOR_PUSH(repeats->predictions, prediction);
}

void repeats_resolve(Repeats *repeats, Prediction *predictions) {
    for (size_t row = 0; row < repeats->rows.count; row++) {
        const int id = repeats->rows.items[row];
        if (id == (int)repeats->predictions.count)
            remember(repeats, predictions[row]);
        else if (id != NONE)
            predictions[row] = repeats->predictions.items[id];
    }
    repeats->rows.count = 0;
}

void repeats_free(Repeats *repeats) {
    dict_free(&repeats->texts);
    VECTOR_FREE(repeats->predictions);
    VECTOR_FREE(repeats->rows);
    arena_free(&repeats->arena);
}
