#include "corpus/inputs.h"

#include <glob.h>
#include <sys/stat.h>

#include "base/file.h"

typedef struct Ancestor {
    const char *path;
    const struct Ancestor *parent;
} Ancestor;

/* A link can lead back to a folder above it. */
static bool is_ancestor(const Ancestor *ancestor, const char *path) {
    return ancestor != NULL &&
           (path_is_same_file(ancestor->path, path) || is_ancestor(ancestor->parent, path));
}

static size_t find_seq_file(const StrVector *entries) {
    size_t i = 0;
    while (i < entries->count && !str_ends_with(entries->items[i], "/seq.in") &&
           !str_ends_with(entries->items[i], "/seq.in.gz"))
        i++;
    return i;
}

static bool add_folder(const char *path, const Ancestor *parent, Arena *arena, StrVector *paths,
                       Error *error) {
    const Ancestor self = {path, parent};
    StrVector entries = {0};
    bool ok = folder_list(path, arena, &entries, error);
    const size_t seq = find_seq_file(&entries);
    for (size_t i = 0; ok && i < entries.count; i++) {
        const Str entry = entries.items[i];
        if (path_is_folder(entry.data))
            ok = is_ancestor(&self, entry.data) || add_folder(entry.data, &self, arena, paths, error);
        else if (seq < entries.count ? i == seq : !str_ends_with(entry, ".h5"))
            VECTOR_PUSH(*paths, entry);
    }
    VECTOR_FREE(entries);
    return ok;
}

static bool add_path(const char *path, Arena *arena, StrVector *paths, Error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return FAIL_FILE(error, "read", path);
    if (S_ISDIR(status.st_mode))
        return add_folder(path, NULL, arena, paths, error);
    VECTOR_PUSH(*paths, arena_str(arena, str_from(path)));
    return true;
}

static bool add_pattern(const char *pattern, Arena *arena, StrVector *paths, Error *error) {
    glob_t matches = {0};
    bool ok = glob(pattern, GLOB_NOSORT | GLOB_BRACE, NULL, &matches) == 0 ||
              FAIL(error, "no file matches %s; check the pattern", pattern);
    for (size_t i = 0; ok && i < matches.gl_pathc; i++)
        ok = add_path(matches.gl_pathv[i], arena, paths, error);
    globfree(&matches);
    return ok;
}

bool inputs_expand(const StrVector *names, Arena *arena, StrVector *paths, Error *error) {
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i].data;
        const size_t first = paths->count;
        const bool is_pattern = strpbrk(name, "*?[{") != NULL && !path_exists(name);
        if (!(is_pattern ? add_pattern : add_path)(name, arena, paths, error))
            return false;
        if (paths->count == first)
            return FAIL(error, "%s holds no files to read; check the path", name);
        memory_sort(paths->items + first, paths->count - first, sizeof(Str), str_compare_items);
    }
    return true;
}
