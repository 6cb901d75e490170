#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/pulse.h"

static const char *remedy(int code) {
    switch (code) {
    case ENOENT:
        return "; check the path";
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return "; free some space or choose another folder, then run the command again";
    case EACCES:
    case EPERM:
    case EROFS:
        return "; check the permissions, or choose another path";
    default:
        return "";
    }
}

void file_describe_failure(Error *error, const char *verb, const char *path) {
    const int code = errno;
    error_set(error, STATUS_FAILED, "cannot %s %s: %s%s", verb, path, strerror(code), remedy(code));
}

bool file_read(const char *path, size_t limit, Buffer *content, Error *error) {
    FILE *file = fopen(path, "rb");
    if (file == NULL)
        return FAIL_FILE(error, "read", path);
    const size_t start = content->count;
    size_t got = 0;
    do {
        VECTOR_RESERVE(*content, content->count + 65536);
        got = fread(content->items + content->count, 1, 65536, file);
        content->count += got;
    } while (got > 0 && content->count - start <= limit);
    bool ok = !ferror(file) || FAIL_FILE(error, "read", path);
    if (ok && content->count - start > limit)
        ok = FAIL(error, "%s is larger than %zu MiB, the limit for this kind of file; check the path", path,
                  limit >> 20);
    fclose(file);
    return ok;
}

bool file_write_all(int descriptor, Str bytes, const char *path, Error *error) {
    while (bytes.size > 0) {
        const ssize_t written = write(descriptor, bytes.data, bytes.size);
        if (written < 0 && errno != EINTR)
            return FAIL_FILE(error, "write", path);
        bytes = str_after(bytes, (size_t)MAX(written, 0));
        pulse_beat();
    }
    return true;
}

bool file_write_at(int descriptor, Str bytes, int64_t offset, const char *path, Error *error) {
    return (lseek(descriptor, offset, SEEK_SET) >= 0 || FAIL_FILE(error, "write", path)) &&
           file_write_all(descriptor, bytes, path, error);
}

bool file_read_at(int descriptor, void *bytes, size_t size, int64_t offset, const char *path, Error *error) {
    for (size_t done = 0; done < size;) {
        const ssize_t got = pread(descriptor, (char *)bytes + done, size - done, offset + (off_t)done);
        if (got == 0)
            return FAIL(error, "cannot read %s: it ends too early", path);
        if (got < 0 && errno != EINTR)
            return FAIL_FILE(error, "read", path);
        done += (size_t)MAX(got, 0);
        pulse_beat();
    }
    return true;
}

bool file_flush(int descriptor, const char *path, Error *error) {
    return fdatasync(descriptor) == 0 || errno == EINVAL || FAIL_FILE(error, "write", path);
}

/* A process id would not do: two nodes, or two containers, can have the same one. */
char *file_draft_name(const char *path) {
    const char *name = path_name(path);
    uint64_t mark = 0;
    while (getrandom(&mark, sizeof mark, 0) < 0 && errno == EINTR)
        continue;
    return str_format("%.*s.%s.%" PRIu64 ".draft", (int)(name - path), path, name, mark >> 16);
}

bool file_is_draft_of(Str name, const char *path) {
    char *prefix = str_format(".%s.", path_name(path));
    const size_t start = strlen(prefix);
    const size_t end = name.size - STR(".draft").size;
    int64_t mark = 0;
    const bool is_draft = str_starts_with(name, prefix) && str_ends_with(name, ".draft") && start < end &&
                          str_to_integer(str_slice(name, start, end), &mark);
    free(prefix);
    return is_draft;
}

static bool flush_path(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const bool flushed = fsync(descriptor) == 0 || errno == EINVAL;
    return close(descriptor) == 0 && flushed;
}

/* The file is in place and whole whether or not its folder can be flushed. */
void folder_flush_around(const char *path) {
    char *folder = path_folder(path);
    flush_path(folder);
    free(folder);
}

bool file_publish(const char *draft, const char *path, Error *error) {
    if (!flush_path(draft) || rename(draft, path) != 0)
        return FAIL_FILE(error, "write", path);
    folder_flush_around(path);
    return true;
}

bool draft_open(Draft *draft, const char *path, Error *error) {
    *draft = (Draft){.path = path, .name = file_draft_name(path)};
    draft->descriptor = open(draft->name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (draft->descriptor >= 0)
        return true;
    file_describe_failure(error, "write", path);
    free(draft->name);
    return false;
}

bool draft_finish(Draft *draft, bool whole, Error *error) {
    const bool closed = close(draft->descriptor) == 0;
    const bool ok = whole && (closed || FAIL_FILE(error, "write", draft->path)) &&
                    file_publish(draft->name, draft->path, error);
    if (!ok)
        unlink(draft->name);
    free(draft->name);
    return ok;
}

static bool make_folder(const char *path, Error *error) {
    if (path_is_folder(path))
        return true;
    char *parent = path_folder(path);
    const bool ok =
        (strcmp(parent, path) == 0 || path_exists(parent) || make_folder(parent, error)) &&
        (mkdir(path, 0777) == 0 || path_is_folder(path) || FAIL_FILE(error, "create the folder", path));
    free(parent);
    return ok;
}

bool file_prepare_output(const char *path, Error *error) {
    struct stat status;
    if (*path_name(path) == '\0' || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return FAIL(error, "cannot write %s: it is a folder or a device; name a file", path);
    char *folder = path_folder(path);
    Draft draft;
    const bool ok = make_folder(folder, error) && draft_open(&draft, path, error);
    if (ok)
        draft_finish(&draft, false, error);
    free(folder);
    return ok;
}

bool file_replace(const char *path, Str content, Error *error) {
    Draft draft;
    return file_prepare_output(path, error) && draft_open(&draft, path, error) &&
           draft_finish(&draft, file_write_all(draft.descriptor, content, path, error), error);
}

uint64_t file_stamp(const struct stat *status, uint64_t seed) {
    const int64_t facts[] = {(int64_t)status->st_ino, status->st_size,        status->st_mtim.tv_sec,
                             status->st_mtim.tv_nsec, status->st_ctim.tv_sec, status->st_ctim.tv_nsec};
    return str_hash(STR_OF(facts), seed);
}

bool path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool path_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_is_same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return a != NULL && b != NULL && stat(a, &first) == 0 && stat(b, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* Opening the file makes NFS ask its server. */
int64_t path_touched_at(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    struct stat status = {0};
    fstat(descriptor, &status);
    close(descriptor);
    return (int64_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

char *path_folder(const char *path) {
    const size_t size = (size_t)(path_name(path) - path);
    return str_copy(size == 0 ? STR(".") : (Str){path, MAX(size - 1, 1)});
}

char *path_beside(const char *anchor, Str target) {
    const int folder = str_starts_with(target, "/") ? 0 : (int)(path_name(anchor) - anchor);
    return str_format("%.*s%.*s", folder, anchor, STR_ARGS(target));
}

bool folder_list(const char *path, Arena *arena, StrVector *paths, Error *error) {
    DIR *folder = opendir(path);
    if (folder == NULL)
        return FAIL_FILE(error, "read the folder", path);
    const char *slash = str_ends_with(str_from(path), "/") ? "" : "/";
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (entry == NULL)
            break;
        pulse_beat();
        if (entry->d_name[0] != '.')
            VECTOR_PUSH(*paths, arena_printf(arena, "%s%s%s", path, slash, entry->d_name));
    }
    const bool ok = errno == 0 || FAIL_FILE(error, "read the folder", path);
    closedir(folder);
    return ok;
}
