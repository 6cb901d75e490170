#include "cli/summary.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"

static Buffer offered;
static JsonWriter offering = {.out = &offered};

static const char *status_name(const Error *failure) {
    switch (failure != NULL ? failure->status : STATUS_OK) {
    case STATUS_OK:
        return "ok";
    case STATUS_PARTIAL:
        return "partial";
    case STATUS_GATE:
        return "gate_failed";
    case STATUS_STOPPED:
        return "stopped";
    default:
        return "failed";
    }
}

static void put_time(JsonWriter *json, const char *key, time_t when) {
    struct tm utc;
    char text[32];
    strftime(text, sizeof text, "%FT%TZ", gmtime_r(&when, &utc));
    json_put_text(json, key, str_from(text));
}

static void put_written(JsonWriter *json, const char *key, const Buffer *written) {
    json_put_value(
        json, key,
        &(Json){.kind = written->count > 0 ? JSON_VERBATIM : JSON_NULL, .text = buffer_str(written)});
}

static void write_account(Buffer *text, const Summary *summary, bool finished, const Error *failure) {
    JsonWriter json = {.out = text};
    json_open(&json, NULL, JSON_OBJECT);
    json_put_text(&json, "status", str_from(finished ? status_name(failure) : "running"));
    if (finished)
        json_put_integer(&json, "exit", failure != NULL ? failure->status : STATUS_OK);
    json_put_text(&json, "message", str_from(failure != NULL ? failure->message : ""));
    json_put_text(&json, "job", str_from(summary->job));
    json_put_text(&json, "step", str_from(summary->step));
    put_time(&json, "started", summary->started);
    put_time(&json, "updated", time(NULL));
    json_open(&json, "steps", JSON_ARRAY);
    for (size_t i = 0; i < summary->steps.count; i++)
        put_written(&json, NULL, &summary->steps.items[i]);
    json_close(&json);
    json_close(&json);
    buffer_push(text, '\n');
}

static bool write_file(const Summary *summary, bool finished, const Error *failure, Error *error) {
    Buffer text = {0};
    write_account(&text, summary, finished, failure);
    const bool ok = file_replace(summary->path, buffer_str(&text), error);
    VECTOR_FREE(text);
    return ok;
}

/* A full disk has no room for a draft, but the old file's own block has room for a short account. Failing
 * that, no summary is better than a wrong one. */
static void overwrite_file(const Summary *summary, const Error *failure) {
    Buffer text = {0};
    Error unused;
    write_account(&text, summary, true, failure);
    const int descriptor = open(summary->path, O_WRONLY | O_CLOEXEC | O_NONBLOCK);
    bool ok = descriptor >= 0 && file_write_all(descriptor, buffer_str(&text), summary->path, &unused) &&
              ftruncate(descriptor, (off_t)text.count) == 0;
    ok = descriptor >= 0 && close(descriptor) == 0 && ok;
    struct stat status;
    if (!ok && stat(summary->path, &status) == 0 && S_ISREG(status.st_mode))
        unlink(summary->path);
    VECTOR_FREE(text);
}

bool summary_start_step(Summary *summary, const char *name, Error *error) {
    summary->step = name;
    summary->step_started = clock_seconds();
    offered.count = 0;
    return summary->path == NULL || write_file(summary, false, NULL, error);
}

JsonWriter *summary_offer(void) {
    offered.count = 0;
    json_open(&offering, NULL, JSON_OBJECT);
    return &offering;
}

/* Each step starts a line. */
void summary_end_step(Summary *summary, const Error *failure) {
    Buffer text = {0};
    JsonWriter json = {.out = &text};
    buffer_push(&text, '\n');
    json_open(&json, NULL, JSON_OBJECT);
    json_put_text(&json, "step", str_from(summary->step));
    json_put_text(&json, "status", str_from(status_name(failure)));
    json_put_fixed(&json, "seconds", clock_seconds() - summary->step_started, 3);
    put_written(&json, "result", &offered);
    json_close(&json);
    VECTOR_PUSH(summary->steps, text);
}

bool summary_finish(Summary *summary, const Error *failure, Error *error) {
    const bool ok = summary->path == NULL || write_file(summary, true, failure, error);
    for (size_t i = 0; i < summary->steps.count; i++)
        VECTOR_FREE(summary->steps.items[i]);
    VECTOR_FREE(summary->steps);
    if (!ok)
        overwrite_file(summary, failure != NULL ? failure : error);
    return ok;
}
