#include "base/log.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/pulse.h"
#include "base/str.h"
#include "base/utf8.h"

static const double BAR_INTERVAL = 0.1, LINE_INTERVAL = 30; /* seconds */

static LogLevel current_level = LOG_ALL;
static bool bar_is_showing;

LogLevel log_set_level(LogLevel level) {
    const LogLevel before = current_level;
    current_level = level;
    return before;
}

static void start_line(Buffer *line) {
    if (isatty(STDERR_FILENO)) {
        buffer_append(line, bar_is_showing ? STR("\r\033[K") : STR(""));
        bar_is_showing = false;
        return;
    }
    const time_t now = time(NULL);
    struct tm local;
    char stamp[32];
    buffer_append(line, (Str){stamp, strftime(stamp, sizeof stamp, "%F %T ", localtime_r(&now, &local))});
}

/* Messages quote users' text, whose control characters must not reach the terminal. */
static void write_line(const char *prefix, Str message) {
    Buffer line = {0};
    start_line(&line);
    buffer_append(&line, str_from(prefix));
    for (size_t start = 0, end = 0; start < message.size; start = end) {
        const int32_t code = utf8_next(message, &end);
        const bool is_control = (code < ' ' && code != '\n') || (code >= 0x7F && code <= 0x9F);
        buffer_append(&line, is_control ? STR(" ") : str_slice(message, start, end));
    }
    buffer_push(&line, '\n');
    fwrite(line.items, 1, line.count, stderr);
    VECTOR_FREE(line);
}

__attribute__((format(printf, 2, 0))) static void write_formatted(const char *prefix, const char *format,
                                                                  va_list arguments) {
    Buffer message = {0};
    buffer_vprintf(&message, format, arguments);
    write_line(prefix, buffer_str(&message));
    VECTOR_FREE(message);
}

void log_info(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (current_level >= LOG_ALL)
        write_formatted("", format, arguments);
    va_end(arguments);
}

void log_warning(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (current_level >= LOG_WARNINGS)
        write_formatted("warning: ", format, arguments);
    va_end(arguments);
}

void log_error(const Error *error) {
    write_line("retag: error: ", str_from(error->message));
}

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

Progress progress_start(const char *action, const char *unit, int64_t total) {
    const double now = clock_seconds();
    return (Progress){action, unit, total, now, now};
}

void progress_update(Progress *progress, int64_t done) {
    pulse_beat();
    const double now = clock_seconds();
    if (current_level < LOG_ALL || done <= 0 || now - progress->shown < BAR_INTERVAL)
        return;
    const double share = MIN(1.0, (double)done / (double)MAX(progress->total, 1));
    const double left = (now - progress->started) * (1 - share) / share;
    if (isatty(STDERR_FILENO)) {
        fprintf(stderr, "\r\033[K%s [%-24.*s] %3.0f%%  %" PRId64 " %s, %.0f s left", progress->action,
                (int)(24 * share), "########################", 100 * share, done, progress->unit, left);
        bar_is_showing = true;
        progress->shown = now;
    } else if (now - progress->shown >= LINE_INTERVAL) {
        log_info("%s: %" PRId64 " of %" PRId64 " %s (%.0f%%), about %.0f s left", progress->action, done,
                 progress->total, progress->unit, 100 * share, left);
        progress->shown = now;
    }
}
