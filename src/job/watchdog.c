#include "job/watchdog.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/pulse.h"

/* Times are counted in ticks of a second, not read from a clock, so suspending a job is no hang. */
struct Watchdog {
    const char *path;
    const Lock *lock;
    int limit, rank;
    int idle;     /* since any rank was known to make progress */
    bool worked;  /* this rank, since it last touched the file */
    int64_t seen; /* the file's time at the last look */
    int wake[2];  /* a pipe, closed to end the thread */
    pthread_t thread;
};

static void touch(const char *path) {
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return;
    futimens(descriptor, NULL);
    close(descriptor);
}

static void exchange_news(Watchdog *watchdog) {
    if (watchdog->worked) {
        touch(watchdog->path);
        watchdog->worked = false;
        return;
    }
    const int64_t touched = path_touched_at(watchdog->path);
    watchdog->idle = touched != watchdog->seen ? 0 : watchdog->idle;
    watchdog->seen = touched;
}

/* The main thread may be stuck inside stdio or the log. */
static void give_up(const Watchdog *watchdog) {
    dprintf(STDERR_FILENO,
            "retag: error: no rank has made progress for %d s, so a node or a file system has hung; run the "
            "same command again to continue, or raise --stall-timeout\n",
            watchdog->limit);
    _exit(STATUS_STOPPED);
}

static void *watch(void *argument) {
    enum { STAGGER = 3 }; /* lets the lowest live rank report alone */
    Watchdog *watchdog = argument;
    struct pollfd wake = {.fd = watchdog->wake[0], .events = POLLIN};
    for (int64_t tick = 1; poll(&wake, 1, 1000) <= 0; tick++) {
        if (watchdog->lock != NULL)
            lock_refresh(watchdog->lock);
        if (watchdog->limit == 0)
            continue;
        const bool beaten = pulse_take();
        watchdog->worked |= beaten;
        watchdog->idle = beaten ? 0 : watchdog->idle + 1;
        if (tick % MAX(watchdog->limit / 6, 1) == 0)
            exchange_news(watchdog);
        if (watchdog->idle > watchdog->limit + STAGGER * MIN(watchdog->rank, 2))
            give_up(watchdog);
    }
    return NULL;
}

Watchdog *watchdog_start(const char *path, int limit, int rank, const Lock *lock, Error *error) {
    Watchdog *watchdog = NEW(Watchdog);
    *watchdog = (Watchdog){.path = path, .lock = lock, .limit = limit, .rank = rank};
    if (pipe2(watchdog->wake, O_CLOEXEC) == 0) {
        if (pthread_create(&watchdog->thread, NULL, watch, watchdog) == 0)
            return watchdog;
        close(watchdog->wake[0]);
        close(watchdog->wake[1]);
    }
    error_set(error, STATUS_FAILED, "cannot start a thread; raise the limits that `ulimit -u -n -v` shows");
    free(watchdog);
    return NULL;
}

void watchdog_stop(Watchdog *watchdog) {
    if (watchdog == NULL)
        return;
    close(watchdog->wake[1]);
    pthread_join(watchdog->thread, NULL);
    close(watchdog->wake[0]);
    free(watchdog);
}
