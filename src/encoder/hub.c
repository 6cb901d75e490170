#include "encoder/hub.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/pulse.h"
#include "base/utf8.h"

enum { JSON_MEBIBYTES = 64 };

static void blame(Error *error, const char *path, const char *remedy) {
    const Error fault = *error;
    error_set(error, STATUS_FAILED, "%s: %s; %s", path, fault.message, remedy);
}

void hub_blame_damage(Error *error, const char *path) {
    blame(error, path, "the file is cut off or damaged, so download the teacher again");
}

void hub_blame_kind(Error *error, const char *path) {
    blame(error, path,
          "choose a teacher that retag can run, such as sentence-transformers/all-MiniLM-L6-v2 "
          "(docs/teacher.md has more)");
}

const char *hub_path(HubFolder *folder, Str module, const char *name) {
    const char *after_root = str_ends_with(str_from(folder->root), "/") ? "" : "/";
    const char *after_module = module.size > 0 ? "/" : "";
    return arena_printf(&folder->arena, "%s%s%.*s%s%s", folder->root, after_root, STR_ARGS(module),
                        after_module, name)
        .data;
}

static bool map_descriptor(int descriptor, const char *path, Str *bytes, Error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return FAIL_FILE(error, "read", path);
    if (!S_ISREG(status.st_mode) || status.st_size == 0)
        return FAIL_DAMAGED(error, path, "it is %s", S_ISREG(status.st_mode) ? "empty" : "no plain file");
    const void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED)
        return FAIL_FILE(error, "map", path);
    *bytes = (Str){data, (size_t)status.st_size};
    return true;
}

bool hub_map(HubFolder *folder, const char *path, Str *bytes, Error *error) {
    if (!path_exists(path))
        return FAIL(
            error, "%s is missing; download the teacher with all the files that docs/teacher.md names", path);
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return FAIL_FILE(error, "read", path);
    const bool mapped = map_descriptor(descriptor, path, bytes, error);
    close(descriptor);
    if (!mapped)
        return false;
    if (str_starts_with(*bytes, "version https://git-lfs")) {
        hub_unmap(bytes);
        return FAIL(error,
                    "%s is a Git LFS pointer, not the file itself; run `git lfs pull` in that folder, or "
                    "download the teacher as docs/teacher.md shows",
                    path);
    }
    folder->checksum = str_hash(*bytes, folder->checksum);
    pulse_beat();
    return true;
}

void hub_unmap(Str *bytes) {
    if (bytes->size > 0)
        munmap((void *)bytes->data, bytes->size);
    *bytes = (Str){0};
}

void hub_release(Str bytes) {
    if (bytes.size > 0)
        madvise((void *)bytes.data, bytes.size, MADV_DONTNEED);
}

static bool parse(HubFolder *folder, const char *path, Str text, const Json **root, Error *error) {
    if (text.size > (size_t)JSON_MEBIBYTES << 20)
        return FAIL_UNSUPPORTED(error, path, "its JSON is past the limit of %d MiB", JSON_MEBIBYTES);
    if (utf8_valid_prefix(text) < text.size)
        return FAIL_DAMAGED(error, path, "its JSON is not UTF-8");
    JsonFault fault = {0};
    *root = json_parse(text, &folder->arena, &fault);
    return *root != NULL ||
           FAIL_DAMAGED(error, path, "line %d is not JSON (%.*s)", fault.line + 1, STR_ARGS(fault.message));
}

const Json *hub_parse(HubFolder *folder, const char *path, Str text, Error *error) {
    const Json *root = NULL;
    return parse(folder, path, text, &root, error) ? root : NULL;
}

const Json *hub_read(HubFolder *folder, const char *path, Error *error) {
    Str text = {0};
    const Json *root = hub_map(folder, path, &text, error) ? hub_parse(folder, path, text, error) : NULL;
    hub_unmap(&text);
    return root;
}

const Json *hub_read_optional(HubFolder *folder, const char *path, Error *error) {
    return path_exists(path) ? hub_read(folder, path, error) : json_make(&folder->arena, JSON_OBJECT).root;
}

Str hub_text(const Json *object, const char *key) {
    return json_text(json_member(object, key));
}

bool hub_flag(const Json *object, const char *key, bool otherwise) {
    const Json *flag = json_member(object, key);
    return flag != NULL && flag->kind == JSON_BOOLEAN ? str_is(flag->text, "true") : otherwise;
}

bool hub_integer(const Json *value, int least, int most, int *integer) {
    int64_t wide = 0;
    if (value == NULL || value->kind != JSON_NUMBER || !str_to_integer(value->text, &wide) || wide < least ||
        wide > most)
        return false;
    *integer = (int)wide;
    return true;
}
