#include "inspect/floor.h"

#include <math.h>

#include "base/file.h"
#include "base/log.h"
#include "base/utf8.h"
#include "inspect/describe.h"

enum { USUAL_FLOOR = 80, GREATEST_FALL = 5, SCORES_LIMIT = 1 << 20 };

Judged floor_judged(const Metrics *metrics) {
    return metrics->intents.total.gold == 0 && metrics->reasons.total.gold > 0
               ? (Judged){"reason", &metrics->reasons}
               : (Judged){"intent", &metrics->intents};
}

/* NaN if there is none. */
static double read_accuracy(const char *path, const char *name) {
    Buffer text = {0};
    Arena arena = {0};
    JsonFault fault;
    Error unused;
    double accuracy = NAN;
    if (path != NULL && path_exists(path) &&
        !(file_read(path, SCORES_LIMIT, &text, &unused) &&
          utf8_valid_prefix(buffer_str(&text)) == text.count &&
          str_to_number(json_text(json_member(
                            json_member(json_parse(buffer_str(&text), &arena, &fault), name), "accuracy")),
                        &accuracy))) {
        log_warning("%s holds no %s accuracy to compare with", path, name);
        accuracy = NAN;
    }
    arena_free(&arena);
    VECTOR_FREE(text);
    return accuracy;
}

static double commonest_share(const LabelTallies *labels) {
    int64_t most = 0;
    for (size_t i = 0; i < labels->tallies.count; i++)
        most = MAX(most, labels->tallies.items[i].gold);
    return percent_of(most, labels->total.gold);
}

bool floor_check(const Metrics *metrics, const char *earlier, Error *error) {
    const Judged judged = floor_judged(metrics);
    const double accuracy = tally_accuracy(judged.tallies->total);
    if (!(accuracy < USUAL_FLOOR))
        return true;
    const double before = read_accuracy(earlier, judged.name);
    if (before >= USUAL_FLOOR || accuracy < before - GREATEST_FALL)
        return FAIL_AS(
            error, STATUS_GATE,
            "%s accuracy is %.2f, below %g, and was %.2f; to accept that, give a lower --min-accuracy",
            judged.name, accuracy, before >= USUAL_FLOOR ? USUAL_FLOOR : before - GREATEST_FALL, before);
    if (!isnan(before))
        return true;
    if (accuracy <= commonest_share(judged.tallies))
        return FAIL_AS(error, STATUS_GATE,
                       "%s accuracy is %.2f, no better than always answering the commonest %s; to accept "
                       "that, give a lower --min-accuracy",
                       judged.name, accuracy, judged.name);
    log_warning("%s accuracy is %.2f, below the usual %d; it passes, as there is no earlier score",
                judged.name, accuracy, USUAL_FLOOR);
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
