#include "job/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

const char LOCK_NAME[] = "lock";

/* Ranks outlive a killed mpirun by a second or so, and a live holder's touch may be a little late. */
enum { LOOK_MICROSECONDS = 100000, HELD_LOOKS = 30, SILENT_LOOKS = 50, OWNER_BYTES = 320 };

struct Lock {
    char *folder, *path;
    int descriptor;
    int foreign; /* another user's lock that could not be moved, held to keep that user out; or -1 */
    char host[256];
};

typedef enum { CLAIM_WON, CLAIM_HELD, CLAIM_GONE, CLAIM_FAILED } LockAttempt;

/* "process 12 on node7", or empty. */
static void read_owner(const Lock *lock, char owner[OWNER_BYTES]) {
    const ssize_t size = pread(lock->descriptor, owner, OWNER_BYTES - 1, 0);
    owner[MAX(size, 0)] = '\0';
}

static bool owner_was_on_this_host(const Lock *lock) {
    char owner[OWNER_BYTES];
    read_owner(lock, owner);
    const char *space = strrchr(owner, ' ');
    return space != NULL && strcmp(space + 1, lock->host) == 0;
}

/* Of a lock that may not even be read, only the folder shows. */
static int64_t last_touch(const Lock *lock) {
    struct stat status = {0};
    if (lock->descriptor >= 0)
        return path_touched_at(lock->path);
    stat(lock->folder, &status);
    return (int64_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
}

static bool owner_is_alive(const Lock *lock) {
    const int64_t before = last_touch(lock);
    for (int look = 0; look < SILENT_LOOKS; look++) {
        usleep(LOOK_MICROSECONDS);
        if (last_touch(lock) != before)
            return last_touch(lock) != 0;
    }
    return false;
}

/* The last holder removes the file as it leaves, perhaps after this run opened it. */
static bool is_still_linked(const Lock *lock) {
    struct stat opened;
    struct stat named;
    return fstat(lock->descriptor, &opened) == 0 && stat(lock->path, &named) == 0 &&
           opened.st_ino == named.st_ino;
}

/* CLAIM_WON unless the open file shows a live run. */
static LockAttempt contend(const Lock *lock, bool created) {
    bool locked = false;
    for (int look = 0; !(locked = flock(lock->descriptor, LOCK_EX | LOCK_NB) == 0) && errno == EWOULDBLOCK;
         look++) {
        if (look == HELD_LOOKS)
            return CLAIM_HELD;
        usleep(LOOK_MICROSECONDS);
    }
    const bool certain = created || (locked && owner_was_on_this_host(lock));
    if (!certain && is_still_linked(lock) && owner_is_alive(lock))
        return CLAIM_HELD;
    return is_still_linked(lock) ? CLAIM_WON : CLAIM_GONE;
}

/* A sticky folder, such as /tmp, lets no one move another user's things. */
static void move_beside(Lock *lock) {
    char *folder = str_format("%s-%ld", lock->folder, (long)geteuid());
    free(lock->folder);
    free(lock->path);
    lock->folder = folder;
    lock->path = str_format("%s/%s", folder, LOCK_NAME);
    if (lock->foreign >= 0)
        close(lock->foreign);
    lock->foreign = lock->descriptor;
    lock->descriptor = -1;
}

/* This user can neither work in another's folder nor empty it, but may give it another name. */
static LockAttempt evict(Lock *lock, const char *output) {
    lock->descriptor = open(lock->path, O_RDONLY | O_CLOEXEC);
    const LockAttempt result = lock->descriptor >= 0                     ? contend(lock, false)
                               : errno != ENOENT && owner_is_alive(lock) ? CLAIM_HELD
                                                                         : CLAIM_WON;
    if (result != CLAIM_WON)
        return result;
    char *aside = file_draft_name(output);
    const bool moved = rename(lock->folder, aside) == 0 || errno == ENOENT;
    free(aside);
    if (!moved)
        move_beside(lock);
    return CLAIM_GONE;
}

static LockAttempt claim(Lock *lock, const char *output) {
    const bool fresh = mkdir(lock->folder, 0777) == 0;
    if (!fresh && errno != EEXIST)
        return CLAIM_FAILED;
    lock->descriptor = open(lock->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    const bool created = lock->descriptor >= 0;
    if (!created && errno == EEXIST)
        lock->descriptor = open(lock->path, O_RDWR | O_CLOEXEC);
    if (lock->descriptor >= 0)
        return contend(lock, created);
    return errno == ENOENT ? CLAIM_GONE : errno == EACCES && !fresh ? evict(lock, output) : CLAIM_FAILED;
}

static void destroy(Lock *lock) {
    if (lock->descriptor >= 0)
        close(lock->descriptor);
    if (lock->foreign >= 0)
        close(lock->foreign);
    free(lock->folder);
    free(lock->path);
    free(lock);
}

static bool write_owner(const Lock *lock, Error *error) {
    char owner[OWNER_BYTES];
    snprintf(owner, sizeof owner, "process %ld on %s", (long)getpid(), lock->host);
    return file_write_all(lock->descriptor, str_from(owner), lock->path, error) &&
           (ftruncate(lock->descriptor, (off_t)strlen(owner)) == 0 || FAIL_FILE(error, "write", lock->path));
}

static void describe_holder(const Lock *lock, const char *output, Error *error) {
    char owner[OWNER_BYTES];
    read_owner(lock, owner);
    error_set(error, STATUS_FAILED,
              "another run (%s) is writing %s; wait for it, stop it, or choose another output",
              owner[0] != '\0'       ? owner
              : lock->descriptor < 0 ? "of another user"
                                     : "just starting",
              output);
}

Lock *lock_take(const char *folder, const char *output, bool *busy, Error *error) {
    enum { ATTEMPTS = 5 };
    Lock *lock = NEW(Lock);
    *lock = (Lock){str_copy(str_from(folder)), str_format("%s/%s", folder, LOCK_NAME), -1, -1, ""};
    gethostname(lock->host, sizeof lock->host - 1);
    LockAttempt result = claim(lock, output);
    for (int attempt = 1; result == CLAIM_GONE && attempt < ATTEMPTS; attempt++) {
        if (lock->descriptor >= 0)
            close(lock->descriptor);
        lock->descriptor = -1;
        result = claim(lock, output);
    }
    *busy = result == CLAIM_HELD;
    if (result == CLAIM_WON) {
        if (write_owner(lock, error))
            return lock;
        lock_release(lock);
        return NULL;
    }
    if (result == CLAIM_HELD)
        describe_holder(lock, output, error);
    else
        file_describe_failure(error, "write", lock->path);
    destroy(lock);
    return NULL;
}

const char *lock_folder(const Lock *lock) {
    return lock->folder;
}

void lock_refresh(const Lock *lock) {
    futimens(lock->descriptor, NULL);
    utimensat(AT_FDCWD, lock->folder, NULL, 0);
}

/* NFS keeps a removed file in its folder for as long as it is open. */
void lock_release(Lock *lock) {
    if (lock == NULL)
        return;
    unlink(lock->path);
    close(lock->descriptor);
    lock->descriptor = -1;
    rmdir(lock->folder);
    destroy(lock);
}
