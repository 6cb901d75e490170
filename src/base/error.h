/* Failure reporting. A function that can fail returns false and fills the caller's Error. */
#ifndef RETAG_BASE_ERROR_H
#define RETAG_BASE_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* The values are the program's exit codes. */
typedef enum {
    STATUS_OK = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_PARTIAL = 3,
    STATUS_GATE = 4,
    STATUS_STOPPED = 75,
} Status;

/* Plain data, so that it can be sent between ranks. */
typedef struct {
    Status status;
    char message[2048];
} Error;

void error_set(Error *error, Status status, const char *format, ...) PRINTF_LIKE(3);

/* Puts context, such as a file and line, before the message. */
void error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);

static inline bool error_false(void) {
    return false;
}

/* Each yields false, for `return FAIL(error, ...)`. */
#define FAIL_AS(error, status, ...) (error_set(error, status, __VA_ARGS__), error_false())
#define FAIL(error, ...) FAIL_AS(error, STATUS_FAILED, __VA_ARGS__)
#define FAIL_USAGE(error, ...) FAIL_AS(error, STATUS_USAGE, __VA_ARGS__)
#define FAIL_WITHIN(error, ...) (error_prefix(error, __VA_ARGS__), error_false())

#endif
