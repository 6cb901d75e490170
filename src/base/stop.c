#include "base/stop.h"

#include <signal.h>
#include <stddef.h>
#include <unistd.h>

enum { GRACE_SECONDS = 20 }; /* Slurm's default KillWait is 30 */

#define MESSAGE "stopped by a signal; run the same command again to continue"

static volatile sig_atomic_t requested, immediate;

static void end_process(void) {
    static const char LINE[] = "retag: error: " MESSAGE "\n";
    const ssize_t written = write(STDERR_FILENO, LINE, sizeof LINE - 1);
    (void)written;
    _exit(STATUS_STOPPED);
}

static void handle(int number) {
    if (immediate || number == SIGALRM)
        end_process();
    if (!requested)
        alarm(GRACE_SECONDS);
    requested = 1;
}

void stop_catch_signals(void) {
    const struct sigaction action = {.sa_handler = handle, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGALRM, &action, NULL);
}

void stop_at_once(void) {
    immediate = 1;
    if (requested)
        end_process();
}

bool stop_check(Error *error) {
    return !requested || FAIL_AS(error, STATUS_STOPPED, MESSAGE);
}
