/* Paths, and file input and output with every return code checked. */
#ifndef RETAG_BASE_FILE_H
#define RETAG_BASE_FILE_H

#include <sys/stat.h>

#include "base/arena.h"

/* Fails with "cannot VERB PATH: " and errno's text, and a remedy where errno suggests one. */
void file_describe_failure(Error *error, const char *verb, const char *path);
#define FAIL_FILE(error, verb, path) (file_describe_failure(error, verb, path), error_false())

/* Appends the whole file, refusing one past `limit` bytes. */
bool file_read(const char *path, size_t limit, Buffer *content, Error *error);

/* `path` only names the file in a message. */
bool file_write_all(int descriptor, Str bytes, const char *path, Error *error);
bool file_write_at(int descriptor, Str bytes, int64_t offset, const char *path, Error *error);
bool file_read_at(int descriptor, void *bytes, size_t size, int64_t offset, const char *path, Error *error);
bool file_flush(int descriptor, const char *path, Error *error); /* to disk, where the file system can */

/* An output is written under its draft name, then published: flushed to disk and renamed, so that
 * `path` is only ever whole. The caller frees the name. */
char *file_draft_name(const char *path);
bool file_is_draft_of(Str name, const char *path); /* of any process; `name` has no folder */
bool file_publish(const char *draft, const char *path, Error *error);
void folder_flush_around(const char *path); /* makes the renaming of `path` last */

/* All of that, for a file written from start to end. `path` must outlive the draft. */
typedef struct {
    const char *path;
    char *name;
    int descriptor;
} Draft;

bool draft_open(Draft *draft, const char *path, Error *error);
bool draft_finish(Draft *draft, bool whole, Error *error); /* publishes it if whole, else removes it */

/* And all of that for content that is in memory, with file_prepare_output first. */
bool file_replace(const char *path, Str content, Error *error);

/* Creates the missing folders above `path` and checks that it could be published there. */
bool file_prepare_output(const char *path, Error *error);

/* A hash that changes whenever the file does, and says nothing of its content but its size. */
uint64_t file_stamp(const struct stat *status, uint64_t seed);

bool path_exists(const char *path);
bool path_is_folder(const char *path);
bool path_is_same_file(const char *a, const char *b);
int64_t path_touched_at(const char *path); /* its modification time in ns, never cached; 0 if it is missing */
const char *path_name(const char *path);   /* after the last slash */
char *path_folder(const char *path);       /* before it, or "."; the caller frees it */
char *path_beside(const char *anchor, Str target); /* `target` as seen from the file `anchor` */

/* Appends the paths of the folder's entries, hidden ones aside, in no order. */
bool folder_list(const char *path, Arena *arena, StrVector *paths, Error *error);

#endif
