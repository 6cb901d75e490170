#include "cli/summary.h"

#include "base/file.h"
#include "base/log.h"
#include "base/utf8.h"

static bool listening;
static Buffer offered;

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

static void add_time(Buffer *json, const char *name, time_t when) {
    struct tm utc;
    char text[32];
    strftime(text, sizeof text, "%FT%TZ", gmtime_r(&when, &utc));
    buffer_printf(json, ",\"%s\":\"%s\"", name, text);
}

/* A path, or a message that was cut off, need not be valid UTF-8. */
static void add_text(Buffer *json, const char *name, const char *text) {
    Buffer repaired = {0};
    utf8_repair(&repaired, str_from(text));
    buffer_printf(json, ",\"%s\":", name);
    buffer_append_json(json, buffer_str(&repaired));
    VECTOR_FREE(repaired);
}

static bool write_file(const Summary *summary, bool finished, const Error *failure, Error *error) {
    Buffer json = {0};
    buffer_printf(&json, "{\"status\":\"%s\"", finished ? status_name(failure) : "running");
    if (finished)
        buffer_printf(&json, ",\"exit\":%d", failure != NULL ? (int)failure->status : STATUS_OK);
    add_text(&json, "message", failure != NULL ? failure->message : "");
    add_text(&json, "job", summary->job);
    add_text(&json, "step", summary->step);
    add_time(&json, "started", summary->started);
    add_time(&json, "updated", time(NULL));
    buffer_printf(&json, ",\"steps\":[%.*s]}\n", STR_ARGS(buffer_str(&summary->steps)));
    const bool ok = file_replace(summary->path, buffer_str(&json), error);
    VECTOR_FREE(json);
    return ok;
}

bool summary_start_step(Summary *summary, const char *name, Error *error) {
    summary->step = name;
    summary->step_started = clock_seconds();
    listening = summary->path != NULL;
    return !listening || write_file(summary, false, NULL, error);
}

void summary_offer(Str json) {
    offered.count = 0;
    if (listening)
        buffer_append(&offered, str_trim(json));
}

void summary_end_step(Summary *summary, const Error *failure) {
    if (summary->path == NULL)
        return;
    buffer_printf(&summary->steps, "%s\n{\"step\":\"%s\",\"status\":\"%s\",\"seconds\":%.3f,\"result\":%s}",
                  summary->steps.count > 0 ? "," : "", summary->step, status_name(failure),
                  clock_seconds() - summary->step_started,
                  offered.count > 0 ? buffer_terminated(&offered) : "null");
    VECTOR_FREE(offered);
    listening = false;
}

bool summary_finish(Summary *summary, const Error *failure, Error *error) {
    const bool ok = summary->path == NULL || write_file(summary, true, failure, error);
    VECTOR_FREE(summary->steps);
    return ok;
}
