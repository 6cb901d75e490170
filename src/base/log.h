/* Progress and warnings on standard error: a bar on a terminal, timestamped lines elsewhere. */
#ifndef RETAG_BASE_LOG_H
#define RETAG_BASE_LOG_H

#include <stdint.h>

#include "base/error.h"

typedef enum { LOG_SILENT, LOG_WARNINGS, LOG_ALL } LogLevel;

/* Returns the level that held before. Ranks other than the first are silent. */
LogLevel log_set_level(LogLevel level);
void log_info(const char *format, ...) PRINTF_LIKE(1);
void log_warning(const char *format, ...) PRINTF_LIKE(1);
void log_error(const Error *error); /* at every level */

double clock_seconds(void); /* monotonic */

static inline const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

typedef struct {
    const char *action, *unit;
    int64_t total;
    double started, shown;
} Progress;

Progress progress_start(const char *action, const char *unit, int64_t total);
void progress_update(Progress *progress, int64_t done); /* cheap; decides itself when to print */

#endif
