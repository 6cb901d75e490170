/* The files of a teacher's folder, as its hub publishes them, and the refusals that concern them. */
#ifndef RETAG_ENCODER_HUB_H
#define RETAG_ENCODER_HUB_H

#include "base/json.h"

typedef struct {
    const char *root;
    Arena arena;       /* paths and JSON trees */
    uint64_t checksum; /* of the files that were mapped, in order */
} HubFolder;

/* Each yields false, with a message that starts with the path and ends in the remedy. */
#define FAIL_DAMAGED(error, path, ...) \
    (error_set(error, STATUS_FAILED, __VA_ARGS__), hub_blame_damage(error, path), error_false())
#define FAIL_UNSUPPORTED(error, path, ...) \
    (error_set(error, STATUS_FAILED, __VA_ARGS__), hub_blame_kind(error, path), error_false())
void hub_blame_damage(Error *error, const char *path);
void hub_blame_kind(Error *error, const char *path);

/* `module` is a folder within the root, or empty. The path lasts as long as the arena. */
const char *hub_path(HubFolder *folder, Str module, const char *name);

/* Maps a whole file read-only. Refuses one that is missing or empty, or a Git LFS pointer. */
bool hub_map(HubFolder *folder, const char *path, Str *bytes, Error *error);
void hub_unmap(Str *bytes);  /* accepts an empty one */
void hub_release(Str bytes); /* gives up its pages, which come back when they are read */

const Json *hub_parse(HubFolder *folder, const char *path, Str text, Error *error); /* or NULL */
const Json *hub_read(HubFolder *folder, const char *path, Error *error);            /* or NULL */
const Json *hub_read_optional(HubFolder *folder, const char *path, Error *error);   /* a missing one is {} */

Str hub_text(const Json *object, const char *key); /* empty if it is missing */
bool hub_flag(const Json *object, const char *key, bool otherwise);
/* Whether `value`, which may be NULL, is a whole number in [least, most]. */
bool hub_integer(const Json *value, int least, int most, int *integer);

#endif
