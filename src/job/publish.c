#include "job/publish.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "job/workspace.h"
#include "store/result.h"

#define LINK_NAME "latest.h5"

/* In a shape, 9 stands for any digit. Dated names sort bytewise by date, then by repeat. */
#define DATE_SHAPE "9999-99-99"
#define FIRST_SHAPE DATE_SHAPE ".h5"
#define REPEAT_SHAPE DATE_SHAPE "_999.h5"

enum { REPEAT_LIMIT = 999 };

static bool has_shape(Str text, const char *shape) {
    bool fits = text.size == strlen(shape);
    for (size_t i = 0; fits && i < text.size; i++)
        fits = shape[i] == '9' ? ascii_is_digit(text.data[i]) : text.data[i] == shape[i];
    return fits;
}

bool publish_is_date(Str text) {
    return has_shape(text, DATE_SHAPE);
}

static bool is_dated(const char *path) {
    const Str name = str_from(path_name(path));
    return has_shape(name, FIRST_SHAPE) || has_shape(name, REPEAT_SHAPE);
}

/* The oldest first. */
static bool list_dated(const char *candidate, Arena *arena, StrVector *paths, Error *error) {
    char *folder = path_folder(candidate);
    const bool ok = folder_list(folder, arena, paths, error);
    size_t kept = 0;
    for (size_t i = 0; i < paths->count; i++)
        if (is_dated(paths->items[i].data))
            paths->items[kept++] = paths->items[i];
    paths->count = kept;
    VECTOR_SORT(*paths, str_compare_items);
    free(folder);
    return ok;
}

/* A second result of one day never replaces the first. */
static bool choose_name(const char *date, const StrVector *dated, Buffer *name, Error *error) {
    int repeat = 1;
    for (size_t i = 0; i < dated->count; i++) {
        const char *taken = path_name(dated->items[i].data);
        if (str_starts_with(str_from(taken), date))
            repeat = 1 + (has_shape(str_from(taken), FIRST_SHAPE) ? 1 : atoi(taken + sizeof DATE_SHAPE));
    }
    if (repeat == 1)
        buffer_printf(name, "%s.h5", date);
    else
        buffer_printf(name, "%s_%03d.h5", date, repeat);
    return repeat <= REPEAT_LIMIT ||
           FAIL(error, "%d results are dated %s already; give another --date", REPEAT_LIMIT, date);
}

static bool check_paths(const char *candidate, const char *link, Error *error) {
    struct stat status;
    if (lstat(link, &status) == 0 && !S_ISLNK(status.st_mode))
        return FAIL(error, "%s is not a link, and would be lost; move it away", link);
    if (lstat(candidate, &status) == 0 && S_ISLNK(status.st_mode))
        return FAIL(error, "%s is a link; name the result itself", candidate);
    Result *result = result_open(candidate, error);
    const bool whole = result != NULL;
    result_close(result);
    return whole;
}

static bool move_link(const char *link, const char *name, Error *error) {
    char *draft = file_draft_name(link);
    unlink(draft);
    const bool ok =
        (symlink(name, draft) == 0 || FAIL_FILE(error, "write", link)) && file_publish(draft, link, error);
    if (!ok)
        unlink(draft);
    free(draft);
    return ok;
}

/* After a failure the candidate has its old name again, so that the same command can be repeated. */
static bool promote(const char *candidate, const char *target, const char *link, Error *error) {
    if (is_dated(candidate))
        return move_link(link, path_name(target), error);
    if (rename(candidate, target) != 0)
        return FAIL_FILE(error, "write", target);
    if (move_link(link, path_name(target), error))
        return true;
    rename(target, candidate);
    return false;
}

/* The new result is in use by now, so a file that cannot be removed is no failure. */
static void prune(const StrVector *dated, const char *link, int64_t keep) {
    int64_t kept = 1;
    for (size_t i = dated->count; keep > 0 && i-- > 0;) {
        const char *path = dated->items[i].data;
        if (path_is_same_file(path, link) || ++kept <= keep)
            continue;
        if (unlink(path) == 0)
            log_info("removed %s", path);
        else
            log_warning("cannot remove %s: %s", path, strerror(errno));
    }
}

static bool publish_locked(const Publication *publication, const char *link, Buffer *name, Error *error) {
    const char *candidate = publication->candidate;
    Arena arena = {0};
    StrVector dated = {0};
    bool ok = list_dated(candidate, &arena, &dated, error);
    if (is_dated(candidate))
        buffer_append(name, str_from(path_name(candidate)));
    else
        ok = ok && choose_name(publication->date, &dated, name, error);
    char *target = path_beside(candidate, buffer_str(name));
    ok = ok && promote(candidate, target, link, error);
    if (ok)
        prune(&dated, link, publication->keep);
    free(target);
    VECTOR_FREE(dated);
    arena_free(&arena);
    return ok;
}

bool publish_result(const Publication *publication, Buffer *name, Error *error) {
    char *link = path_beside(publication->candidate, STR(LINK_NAME));
    Workspace workspace = {0};
    const bool ok = check_paths(publication->candidate, link, error) &&
                    workspace_open(&workspace, link, 0, NULL, error) &&
                    publish_locked(publication, link, name, error);
    workspace_close(&workspace, true);
    free(link);
    return ok;
}
