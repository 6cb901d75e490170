#include "job/outputs.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "job/workspace.h"
#include "read/inputs.h"

char *outputs_folder(const char *result) {
    return str_format("%s" OUTPUTS_SUFFIX, result);
}

static char *unfinished_mark(const char *result) {
    return str_format("%s" OUTPUTS_SUFFIX "/.unfinished", result);
}

bool outputs_exist(const char *result) {
    char *folder = outputs_folder(result);
    const bool found = path_is_folder(folder);
    free(folder);
    return found;
}

bool outputs_create(const char *result, Error *error) {
    char *folder = outputs_folder(result);
    char *parent = path_folder(result);
    struct stat made;
    struct stat above;
    const bool created = mkdir(folder, 0777) == 0;
    const bool ok = created || errno == EEXIST || FAIL_FILE(error, "create the folder", folder);
    /* Whoever may replace the result must be able to publish and prune its outputs too. */
    if (created && stat(folder, &made) == 0 && stat(parent, &above) == 0 && (above.st_mode & S_ISVTX) == 0)
        chmod(folder, (made.st_mode | (above.st_mode & (S_IWGRP | S_IWOTH))) & ALLPERMS);
    free(parent);
    free(folder);
    return ok;
}

/* What is left of another user's folder is moved out of the way, for that user's next run to remove. */
void outputs_remove(const char *result) {
    char *folder = outputs_folder(result);
    char *aside = file_draft_name(result);
    workspace_remove_tree(folder);
    rename(folder, aside);
    free(aside);
    free(folder);
}

static bool remove_visible_files(const char *folder, Error *error) {
    Arena arena = {0};
    StrVector paths = {0};
    bool ok = folder_list(folder, &arena, &paths, error);
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = unlink(paths.items[i].data) == 0 || FAIL_FILE(error, "remove", paths.items[i].data);
    VECTOR_FREE(paths);
    arena_free(&arena);
    return ok;
}

bool outputs_start(const char *result, Error *error) {
    char *folder = outputs_folder(result);
    char *mark = unfinished_mark(result);
    bool ok = file_prepare_output(result, error);
    if (ok && access(folder, R_OK | W_OK | X_OK) != 0)
        outputs_remove(result);
    ok = ok && outputs_create(result, error) && file_replace(mark, STR(""), error) &&
         remove_visible_files(folder, error);
    free(mark);
    free(folder);
    return ok;
}

bool outputs_finish(const char *result, Error *error) {
    char *folder = outputs_folder(result);
    char *mark = unfinished_mark(result);
    workspace_remove_drafts(folder);
    const bool ok = unlink(mark) == 0 || FAIL_FILE(error, "remove", mark);
    free(mark);
    free(folder);
    return ok;
}

bool outputs_check(const char *result, Error *error) {
    char *mark = unfinished_mark(result);
    const bool finished = !path_exists(mark);
    free(mark);
    return finished || FAIL(error,
                            "the job ended before it had made all of %s" OUTPUTS_SUFFIX
                            "; run it again, or remove that folder to publish the result alone",
                            result);
}
