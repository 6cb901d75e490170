#include "inspect/floor.h"

#include <math.h>

#include "base/file.h"
#include "base/log.h"
#include "base/utf8.h"
#include "inspect/describe.h"

enum { USUAL_FLOOR = 80, GREATEST_FALL = 5, SCORES_LIMIT = 1 << 20 };

/* NaN if there is none. */
static double read_accuracy(const char *path) {
    Buffer text = {0};
    Arena arena = {0};
    JsonFault fault;
    Error unused;
    double accuracy = NAN;
    if (path != NULL && path_exists(path) &&
        !(file_read(path, SCORES_LIMIT, &text, &unused) &&
          utf8_valid_prefix(buffer_str(&text)) == text.count &&
          str_to_number(
              json_text(json_member(json_member(json_parse(buffer_str(&text), &arena, &fault), "intent"),
                                    "accuracy")),
              &accuracy))) {
        log_warning("%s holds no intent accuracy to compare with", path);
        accuracy = NAN;
    }
    arena_free(&arena);
    VECTOR_FREE(text);
    return accuracy;
}

static double commonest_share(const LabelTallies *intents) {
    int64_t most = 0;
    for (size_t i = 0; i < intents->tallies.count; i++)
        most = MAX(most, intents->tallies.items[i].gold);
    return percent_of(most, intents->total.gold);
}

bool floor_check(const Metrics *metrics, const char *earlier, Error *error) {
    const double accuracy = metrics_scores(metrics).accuracy;
    if (!(accuracy < USUAL_FLOOR))
        return true;
    const double before = read_accuracy(earlier);
    if (before >= USUAL_FLOOR || accuracy < before - GREATEST_FALL)
        return FAIL_AS(
            error, STATUS_GATE,
            "intent accuracy is %.2f, below %g, and was %.2f; to accept that, give a lower --min-accuracy",
            accuracy, before >= USUAL_FLOOR ? USUAL_FLOOR : before - GREATEST_FALL, before);
    if (!isnan(before))
        return true;
    if (accuracy <= commonest_share(&metrics->intents))
        return FAIL_AS(
            error, STATUS_GATE,
            "intent accuracy is %.2f, no better than always answering the commonest intent; to accept "
            "that, give a lower --min-accuracy",
            accuracy);
    log_warning("intent accuracy is %.2f, below the usual %d; it passes, as there is no earlier score",
                accuracy, USUAL_FLOOR);
    return true;
}

bool floor_save_scores(const Metrics *metrics, const char *path, Error *error) {
    Buffer text = {0};
    JsonWriter json = {.out = &text};
    json_open(&json, NULL, JSON_OBJECT);
    describe_scores_json(&json, metrics);
    json_close(&json);
    buffer_push(&text, '\n');
    const bool ok = file_replace(path, buffer_str(&text), error);
    VECTOR_FREE(text);
    return ok;
}
