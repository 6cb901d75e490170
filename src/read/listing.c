#include "read/listing.h"

#include "base/dict.h"
#include "base/file.h"
#include "base/log.h"
#include "read/inputs.h"

/* The same however the folder is spelt; a link of another name is another input. Empty if there is no file.
 */
static Str identity_of(const char *path, Arena *arena) {
    struct stat status;
    return stat(path, &status) == 0 ? arena_printf(arena, "%ju/%ju/%s", (uintmax_t)status.st_dev,
                                                   (uintmax_t)status.st_ino, path_name(path))
                                    : STR("");
}

void listing_exclude(StrVector *paths, const StrVector *excluded) {
    Arena arena = {0};
    StrVector files = {0};
    Dict names = {0};
    Dict identities = {0};
    for (size_t i = 0; i < excluded->count; i++) {
        VECTOR_PUSH(files, excluded->items[i]);
        inputs_expand(&(StrVector){excluded->items + i, 1, 1}, &arena, &files, &(Error){0});
    }
    for (size_t i = 0; i < files.count; i++) {
        const Str identity = identity_of(files.items[i].data, &arena);
        dict_add(&names, str_from(path_name(files.items[i].data)));
        if (identity.size > 0)
            dict_add(&identities, identity);
    }
    size_t kept = 0;
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i].data;
        if (dict_find(&names, str_from(path_name(path))) == NONE ||
            dict_find(&identities, identity_of(path, &arena)) == NONE)
            paths->items[kept++] = paths->items[i];
    }
    paths->count = kept;
    dict_free(&names);
    dict_free(&identities);
    VECTOR_FREE(files);
    arena_free(&arena);
}

/* The path before one of those suffixes, or empty. */
static Str stem_before(Str path, const char *suffixes) {
    const Str name = input_bare_name(path.data);
    for (Str rest = str_from(suffixes), suffix; str_next_word(&rest, &suffix);)
        if (name_has_suffix(name, suffix))
            return str_slice(path, 0, (size_t)(name.data - path.data) + name.size - suffix.size);
    return STR("");
}

void listing_warn_of_twins(const StrVector *paths) {
    Dict stems = {0};
    StrVector captions = {0}; /* by stem, the first */
    for (size_t i = 0; i < paths->count; i++) {
        const Str stem = stem_before(paths->items[i], ".srt .vtt");
        if (stem.size > 0 && (size_t)dict_add(&stems, stem) == captions.count)
            VECTOR_PUSH(captions, paths->items[i]);
    }
    for (size_t i = 0; captions.count > 0 && i < paths->count; i++) {
        const Str path = paths->items[i];
        const Str stem = stem_before(path, ".srt .vtt .json .tsv .csv .txt");
        const int twin = dict_find(&stems, stem);
        if (twin == NONE || str_equal(path, captions.items[twin]))
            continue;
        const Str folder = str_slice(path, 0, (size_t)(path_name(path.data) - path.data));
        log_warning("%s and %s may be one recording, which then counts once for each format; name only one "
                    "format, as in '%.*s*%s'",
                    path.data, captions.items[twin].data, STR_ARGS(folder), path.data + stem.size);
        break;
    }
    dict_free(&stems);
    VECTOR_FREE(captions);
}
