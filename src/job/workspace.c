#include "job/workspace.h"

#include <dirent.h>
#include <ftw.h>
#include <unistd.h>

#include "base/file.h"

typedef bool NameTest(Str name, const char *subject);

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status;
    (void)place;
    (kind == FTW_DP || kind == FTW_DNR ? rmdir : unlink)(path);
    return 0;
}

void workspace_remove_tree(const char *path) {
    enum { OPEN_FOLDERS = 4 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static void list_files(const char *path, NameTest *is_doomed, const char *subject, Arena *arena,
                       StrVector *paths) {
    DIR *folder = opendir(path);
    if (folder == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        const Str name = str_from(entry->d_name);
        if (!str_is(name, ".") && !str_is(name, "..") && is_doomed(name, subject))
            VECTOR_PUSH(*paths, arena_printf(arena, "%s/%s", path, name.data));
    }
    closedir(folder);
}

/* Collective, since freeing a file takes time in proportion to its size. Tidying only: what cannot be removed
 * does no harm. */
static void remove_files(const char *path, NameTest *is_doomed, const char *subject, const Par *par) {
    Arena arena = {0};
    StrVector paths = {0};
    if (par_rank(par) == 0)
        list_files(path, is_doomed, subject, &arena, &paths);
    par_broadcast_strings(par, &paths, &arena);
    for (size_t i = (size_t)par_rank(par); i < paths.count; i += (size_t)par_size(par))
        workspace_remove_tree(paths.items[i].data);
    VECTOR_FREE(paths);
    arena_free(&arena);
    par_rest(par);
}

static bool has_suffix(Str name, const char *suffix) {
    return str_ends_with(name, suffix);
}

static bool is_other_than(Str name, const char *kept) {
    return !str_is(name, kept);
}

void workspace_remove_drafts(const char *folder) {
    remove_files(folder, has_suffix, ".draft", NULL);
}

static bool take(Workspace *workspace, const char *output, Error *error) {
    if (!file_prepare_output(output, error) ||
        (workspace->lock = lock_take(workspace->folder, output, &workspace->busy, error)) == NULL)
        return false;
    char *parent = path_folder(output);
    remove_files(parent, file_is_draft_of, output, NULL);
    workspace_remove_drafts(lock_folder(workspace->lock));
    free(parent);
    return true;
}

bool workspace_open(Workspace *workspace, const char *output, int stall_limit, const Par *par, Error *error) {
    const char *name = path_name(output);
    *workspace = (Workspace){par, .folder = str_format("%.*s.%s.work", (int)(name - output), output, name)};
    if (!par_agree(par, par_rank(par) != 0 || take(workspace, output, error), error))
        return false;
    Buffer folder = {0};
    buffer_append(&folder, str_from(workspace->lock != NULL ? lock_folder(workspace->lock) : NULL));
    par_broadcast(par, &folder);
    free(workspace->folder);
    workspace->folder = str_copy(buffer_str(&folder));
    workspace->pulse_path = str_format("%s/pulse", workspace->folder);
    VECTOR_FREE(folder);
    workspace->watchdog =
        watchdog_start(workspace->pulse_path, stall_limit, par_rank(par), workspace->lock, error);
    return par_agree(par, workspace->watchdog != NULL, error);
}

void workspace_close(Workspace *workspace, bool finished) {
    if (workspace->folder == NULL)
        return;
    Error unused;
    const bool is_ours = par_rank(workspace->par) != 0 || workspace->lock != NULL;
    finished =
        par_agree(workspace->par, finished && is_ours, &unused); /* and every rank has closed its files */
    watchdog_stop(workspace->watchdog);
    if (finished)
        remove_files(workspace->folder, is_other_than, LOCK_NAME, workspace->par);
    else if (workspace->lock != NULL)
        unlink(workspace->pulse_path);
    lock_release(workspace->lock);
    free(workspace->folder);
    free(workspace->pulse_path);
    *workspace = (Workspace){0};
}
