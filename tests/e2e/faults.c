/* Loaded into retag with LD_PRELOAD, to make its Nth call of some kind go wrong. faults.py sets:
 *
 *   FAULT_CALLS   the kinds to count, of: read write sync rename remove clock
 *   FAULT_FOLDER  only calls on files below it count
 *   FAULT_AT      N, from 1
 *   FAULT_RANK    the rank that suffers it
 *   FAULT_ACTION  fail: once; fill: from then on; pause: until FAULT_MARK is removed;
 *                 await: until a signal comes; or the number of a signal to raise
 *   FAULT_MARK    a file to create when it happens
 *   FAULT_QUICK_CLOCK  if set, a second passes whenever retag reads the clock
 *   FAULT_NO_LOCKS     if set, the file system has no locks */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

ssize_t faulty_write(int descriptor, const void *bytes, size_t size) __asm__("write");
ssize_t faulty_pwrite(int descriptor, const void *bytes, size_t size, off_t offset) __asm__("pwrite64");
ssize_t faulty_pread(int descriptor, void *bytes, size_t size, off_t offset) __asm__("pread64");
/* HDF5 calls them by their other names. */
__typeof__(faulty_pwrite) faulty_plain_pwrite __asm__("pwrite") __attribute__((alias("pwrite64")));
__typeof__(faulty_pread) faulty_plain_pread __asm__("pread") __attribute__((alias("pread64")));
int faulty_fsync(int descriptor) __asm__("fsync");
int faulty_fdatasync(int descriptor) __asm__("fdatasync");
int faulty_rename(const char *from, const char *to) __asm__("rename");
int faulty_unlink(const char *path) __asm__("unlink");
int faulty_flock(int descriptor, int operation) __asm__("flock");
int faulty_clock(clockid_t clock, struct timespec *time) __asm__("clock_gettime");

static const char *setting(const char *name) {
    const char *value = strcmp(program_invocation_short_name, "retag") == 0 ? getenv(name) : NULL;
    return value != NULL ? value : "";
}

static bool is_due(const char *kind) {
    static long calls;
    if (strstr(setting("FAULT_CALLS"), kind) == NULL ||
        atoi(setting("FAULT_RANK")) != atoi(setting("OMPI_COMM_WORLD_RANK")) + atoi(setting("SLURM_PROCID")))
        return false;
    const long at = atol(setting("FAULT_AT"));
    return ++calls == at || (calls > at && strcmp(setting("FAULT_ACTION"), "fill") == 0);
}

/* True if the call is to fail. */
static bool act(void) {
    const char *action = setting("FAULT_ACTION");
    close(creat(setting("FAULT_MARK"), 0666));
    while (strcmp(action, "pause") == 0 && access(setting("FAULT_MARK"), F_OK) == 0)
        usleep(10000);
    if (strcmp(action, "await") == 0)
        pause();
    if (atoi(action) > 0)
        raise(atoi(action));
    errno = ENOSPC;
    return strcmp(action, "fail") == 0 || strcmp(action, "fill") == 0;
}

static bool is_due_on_path(const char *kind, const char *path) {
    const char *folder = setting("FAULT_FOLDER");
    return strncmp(path, folder, strlen(folder)) == 0 && is_due(kind);
}

static bool is_due_on(const char *kind, int descriptor) {
    char link[64];
    char path[PATH_MAX] = {0};
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return readlink(link, path, sizeof path - 1) > 0 && is_due_on_path(kind, path);
}

/* Half of the bytes are written before the fault. */
ssize_t faulty_write(int descriptor, const void *bytes, size_t size) {
    if (!is_due_on("write", descriptor))
        return syscall(SYS_write, descriptor, bytes, size);
    const ssize_t written = syscall(SYS_write, descriptor, bytes, size / 2);
    return act() ? -1 : written;
}

ssize_t faulty_pwrite(int descriptor, const void *bytes, size_t size, off_t offset) {
    return is_due_on("write", descriptor) && act() ? -1
                                                   : syscall(SYS_pwrite64, descriptor, bytes, size, offset);
}

ssize_t faulty_pread(int descriptor, void *bytes, size_t size, off_t offset) {
    return is_due_on("read", descriptor) && act() ? -1
                                                  : syscall(SYS_pread64, descriptor, bytes, size, offset);
}

int faulty_fsync(int descriptor) {
    return is_due_on("sync", descriptor) && act() ? -1 : (int)syscall(SYS_fsync, descriptor);
}

int faulty_fdatasync(int descriptor) {
    return faulty_fsync(descriptor);
}

int faulty_rename(const char *from, const char *to) {
    return is_due_on_path("rename", to) && act() ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int faulty_unlink(const char *path) {
    return is_due_on_path("remove", path) && act() ? -1 : unlinkat(AT_FDCWD, path, 0);
}

int faulty_flock(int descriptor, int operation) {
    if (*setting("FAULT_NO_LOCKS") == '\0')
        return (int)syscall(SYS_flock, descriptor, operation);
    errno = ENOSYS;
    return -1;
}

/* The libraries' readings neither count nor change. */
int faulty_clock(clockid_t clock, struct timespec *time) {
    static time_t readings;
    const int result = (int)syscall(SYS_clock_gettime, clock, time);
    Dl_info caller;
    if (clock != CLOCK_MONOTONIC || dladdr(__builtin_return_address(0), &caller) == 0 ||
        strcmp(caller.dli_fname, program_invocation_name) != 0)
        return result;
    if (is_due("clock"))
        act();
    if (*setting("FAULT_QUICK_CLOCK") != '\0')
        *time = (struct timespec){.tv_sec = ++readings};
    return result;
}
