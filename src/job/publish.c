#include "job/publish.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "job/outputs.h"
#include "job/workspace.h"
#include "read/inputs.h"
#include "store/result.h"

#define LINK_NAME "latest.h5"
#define DAMAGED_NAME "latest-damaged.h5"
#define WAY_BACK "/.result" /* in a folder of outputs, a link to their result */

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

static bool is_whole(const char *path, Error *error) {
    Result *result = result_open(path, error);
    const bool whole = result != NULL;
    result_close(result);
    return whole;
}

void publish_list_earlier(const char *candidate, Arena *arena, StrVector *paths) {
    char *link = path_beside(candidate, STR(LINK_NAME));
    StrVector dated = {0};
    Error error;
    list_dated(candidate, arena, &dated, &error); /* before the first night there is no folder */
    for (size_t i = 0; i < dated.count; i++) {
        if (is_whole(dated.items[i].data, &error))
            VECTOR_PUSH(*paths, dated.items[i]);
        else
            log_warning("an earlier night is left out: %s", error.message);
        if (path_is_same_file(dated.items[i].data, link))
            break;
    }
    VECTOR_FREE(dated);
    free(link);
}

static bool is_link(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

/* A file in the link's place is never lost: it stays if it is a result, and is else set aside. */
static bool make_room(const char *link, Error *error) {
    char *folder = outputs_folder(link);
    char *aside = path_beside(link, STR(DAMAGED_NAME));
    const bool occupied = !is_link(link) && path_exists(link);
    const char *obstacle = !is_link(folder) && path_exists(folder) ? folder
                           : occupied && is_whole(link, error)     ? link
                                                                   : NULL;
    bool ok = obstacle == NULL || FAIL(error, "%s is not a link, and would be lost; move it away", obstacle);
    if (ok && occupied && (ok = rename(link, aside) == 0 || FAIL_FILE(error, "write", aside)))
        log_warning("%s was neither a link nor a result, and is now %s", link, aside);
    free(aside);
    free(folder);
    return ok;
}

static bool check_candidate(const char *candidate, Error *error) {
    return (!is_link(candidate) || FAIL(error, "%s is a link; name the result itself", candidate)) &&
           is_whole(candidate, error) && outputs_check(candidate, error);
}

/* Every link is drafted as latest.h5 is, whose next writer clears away a killed run's drafts. */
static bool replace_link(const char *latest, const char *link, const char *target, Error *error) {
    char *draft = file_draft_name(latest);
    const bool ok =
        (symlink(target, draft) == 0 && rename(draft, link) == 0) || FAIL_FILE(error, "write", link);
    if (ok)
        folder_flush_around(link);
    else
        unlink(draft);
    free(draft);
    return ok;
}

static bool move_link(const char *link, const char *target, Error *error) {
    return replace_link(link, link, target, error);
}

/* Points latest.h5.d at the outputs of the result `name`, which lies beside `link`. They may be none. */
static bool move_folder_link(const char *link, const char *name, Error *error) {
    Arena arena = {0};
    char *result = path_beside(link, str_from(name));
    const bool ok = outputs_create(result, error) &&
                    replace_link(link, arena_printf(&arena, "%s" OUTPUTS_SUFFIX WAY_BACK, result).data,
                                 arena_printf(&arena, "../%s", name).data, error) &&
                    replace_link(link, arena_printf(&arena, "%s" OUTPUTS_SUFFIX, link).data,
                                 arena_printf(&arena, "%s" OUTPUTS_SUFFIX, name).data, error);
    free(result);
    arena_free(&arena);
    return ok;
}

/* No call moves two links at once. So for a moment latest.h5 leads through latest.h5.d, and moving that one
 * moves both. */
static bool move_both_links(const char *link, const char *name, Error *error) {
    char before[PATH_MAX] = {0};
    const bool existed = readlink(link, before, sizeof before - 1) > 0;
    char *through = str_format("%s" OUTPUTS_SUFFIX WAY_BACK, link);
    const bool in_step =
        !path_exists(link) || strchr(before, '/') != NULL || path_is_same_file(link, through);
    free(through);
    if (!(in_step || move_folder_link(link, before, error)) ||
        !move_link(link, LINK_NAME OUTPUTS_SUFFIX WAY_BACK, error))
        return false;
    const bool moved = move_folder_link(link, name, error);
    Error unused; /* the long way leads to the same result */
    if (moved || existed)
        move_link(link, moved ? name : before, &unused);
    else
        unlink(link);
    return moved;
}

static bool move_links(const char *link, const char *target, Error *error) {
    char *folder = outputs_folder(link);
    const bool both = outputs_exist(target) || is_link(folder);
    free(folder);
    return (both ? move_both_links : move_link)(link, path_name(target), error);
}

static bool rename_with_outputs(const char *from, const char *to, Error *error) {
    char *folders[] = {outputs_folder(from), outputs_folder(to)};
    outputs_remove(to); /* of a result that was removed by hand */
    bool ok = rename(from, to) == 0 || FAIL_FILE(error, "write", to);
    if (ok && outputs_exist(from) && rename(folders[0], folders[1]) != 0) {
        ok = FAIL_FILE(error, "write", folders[1]);
        rename(to, from);
    }
    free(folders[0]);
    free(folders[1]);
    return ok;
}

/* After a failure the candidate has its old name again, so that the same command can be repeated. */
static bool promote(const char *candidate, const char *target, const char *link, Error *error) {
    if (is_dated(candidate))
        return move_links(link, target, error);
    if (!rename_with_outputs(candidate, target, error))
        return false;
    if (move_links(link, target, error))
        return true;
    Error unused;
    rename_with_outputs(target, candidate, &unused);
    return false;
}

/* The new result is in use by now, so a file that cannot be removed is no failure. */
static void prune(const StrVector *dated, const char *link, int64_t keep) {
    int64_t kept = 1;
    for (size_t i = dated->count; keep > 0 && i-- > 0;) {
        const char *path = dated->items[i].data;
        if (path_is_same_file(path, link) || ++kept <= keep)
            continue;
        outputs_remove(path);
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
    const bool ok = check_candidate(publication->candidate, error) && make_room(link, error) &&
                    workspace_open(&workspace, link, 0, NULL, error) &&
                    publish_locked(publication, link, name, error);
    workspace_close(&workspace, true);
    free(link);
    return ok;
}
