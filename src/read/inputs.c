#include "read/inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include "base/file.h"
#include "base/spill.h"

static int kept_input = -1; /* the copy of standard input, which a process has only one of */

bool input_is_standard(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0;
}

bool input_has_copy(void) {
    return kept_input >= 0;
}

bool input_start_copy(Error *error) {
    return (kept_input = spill_open_file(error)) >= 0;
}

bool input_read_standard(Buffer *piece, Error *error) {
    enum { PIECE = 1 << 20 };
    ssize_t got = 0;
    VECTOR_RESERVE(*piece, PIECE);
    do
        got = read(STDIN_FILENO, piece->items, PIECE);
    while (got < 0 && errno == EINTR);
    piece->count = (size_t)MAX(got, 0);
    return got >= 0 || FAIL_FILE(error, "read", "standard input");
}

bool input_extend_copy(Str piece, Error *error) {
    return file_write_all(kept_input, piece, spill_folder(), error);
}

Str input_part(const char *path) {
    const char *mark = strrchr(path_name(path), '#');
    return mark != NULL && !path_exists(path) ? str_from(mark + 1) : STR("");
}

char *input_file(const char *path) {
    const size_t part = input_part(path).size;
    return str_copy((Str){path, strlen(path) - part - (part > 0)});
}

int input_open(const char *path) {
    char *file = input_file(path);
    const int descriptor = input_is_standard(file) ? dup(kept_input >= 0 ? kept_input : STDIN_FILENO)
                                                   : open(file, O_RDONLY | O_CLOEXEC);
    const int code = errno;
    free(file);
    errno = code;
    return descriptor;
}

int input_stat(const char *path, struct stat *status) {
    char *file = input_file(path);
    const int result = input_is_standard(file) ? fstat(kept_input >= 0 ? kept_input : STDIN_FILENO, status)
                                               : stat(file, status);
    const int code = errno;
    free(file);
    errno = code;
    return result;
}

Str input_bare_name(const char *path) {
    const size_t part = input_part(path).size;
    Str name = str_from(path_name(path));
    name.size -= part + (part > 0);
    for (Str rest = STR(".gz .zst .zstd"), suffix; str_next_word(&rest, &suffix);)
        if (name_has_suffix(name, suffix))
            return str_slice(name, 0, name.size - suffix.size);
    return name;
}

bool name_has_suffix(Str name, Str suffix) {
    return name.size >= suffix.size && str_equal_caseless(str_after(name, name.size - suffix.size), suffix);
}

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
    while (i < entries->count && !str_is(input_bare_name(entries->items[i].data), "seq.in"))
        i++;
    return i;
}

/* Results, the papers that come with a corpus or with Parquet files, and intents that a CoNLL file reads for
 * itself. */
static bool is_passed_over(const char *path) {
    const Str name = input_bare_name(path);
    const Str stem = str_slice(name, 0, str_find(name, '.'));
    for (Str rest = STR("README LICENSE LICENCE NOTICE _metadata _common_metadata"), paper;
         str_next_word(&rest, &paper);)
        if (str_compare(paper.data[0] == '_' ? name : stem, paper) == 0)
            return true;
    for (Str rest = STR(INTENT_SUFFIXES " .h5"), suffix; str_next_word(&rest, &suffix);)
        if (name_has_suffix(name, suffix))
            return true;
    return false;
}

/* One that cannot be listed stands for its files, so that it is named like any input that cannot be read. */
static void add_folder(const char *path, const Ancestor *parent, Arena *arena, StrVector *paths) {
    const Ancestor self = {path, parent};
    StrVector entries = {0};
    if (!folder_list(path, arena, &entries, &(Error){0}))
        VECTOR_PUSH(*paths, arena_str(arena, str_from(path)));
    const size_t seq = find_seq_file(&entries);
    for (size_t i = 0; i < entries.count; i++) {
        const Str entry = entries.items[i];
        const bool is_folder = path_is_folder(entry.data);
        if (is_folder && !str_ends_with(entry, ".h5" OUTPUTS_SUFFIX) && !is_ancestor(&self, entry.data))
            add_folder(entry.data, &self, arena, paths);
        else if (!is_folder && (seq < entries.count ? i == seq : !is_passed_over(entry.data)))
            VECTOR_PUSH(*paths, entry);
    }
    VECTOR_FREE(entries);
}

static bool add_path(const char *path, Arena *arena, StrVector *paths, Error *error) {
    struct stat status;
    if (input_stat(path, &status) != 0)
        return FAIL_FILE(error, "read", path);
    if (S_ISDIR(status.st_mode))
        add_folder(path, NULL, arena, paths);
    else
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

static bool add_name(const char *name, Arena *arena, StrVector *paths, Error *error) {
    const size_t first = paths->count;
    const Str part = input_part(name);
    char *file = input_file(name);
    const bool is_pattern = strpbrk(file, "*?[{") != NULL && !path_exists(file);
    const bool ok = (is_pattern ? add_pattern : add_path)(file, arena, paths, error);
    free(file);
    if (ok)
        memory_sort(paths->items + first, paths->count - first, sizeof(Str), str_compare_items);
    for (size_t i = first; i < paths->count && part.size > 0; i++)
        paths->items[i] = arena_printf(arena, "%s#%.*s", paths->items[i].data, STR_ARGS(part));
    return ok;
}

bool inputs_expand_any(const StrVector *names, Arena *arena, StrVector *paths, Error *error) {
    for (size_t i = 0; i < names->count; i++)
        if (!add_name(names->items[i].data, arena, paths, error))
            return false;
    return true;
}

bool inputs_expand(const StrVector *names, Arena *arena, StrVector *paths, Error *error) {
    for (size_t i = 0; i < names->count; i++) {
        const size_t before = paths->count;
        if (!add_name(names->items[i].data, arena, paths, error))
            return false;
        if (paths->count == before)
            return FAIL(error, "%s holds no files to read; check the path", names->items[i].data);
    }
    return true;
}
