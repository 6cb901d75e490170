#include "read/calls.h"

#include "base/log.h"
#include "read/census.h"
#include "read/notes.h"
#include "read/unit_walk.h"

typedef struct {
    ReadOptions options;
    InputFile *files;
    int file_count, unread;
    int64_t turns;
    Error first_failure;
    NoteLog log;
    Dict dissolved;
    UnitWalk walk;
} CallPass;

static bool cut_file(CallPass *pass, int file, Units *units, Sorter *pieces, Error *error) {
    const int64_t first = (int64_t)units->count;
    Sorter own = {0};
    Buffer notes = {0};
    bool ok = units_cut(&pass->files[file], &(FileStretch){.file = file}, &pass->options, units,
                        first > 0 ? &own : pieces, &notes, error);
    notes_log(&pass->log, buffer_str(&notes));
    VECTOR_FREE(notes);
    for (size_t i = (size_t)first; i < units->count; i++)
        pass->turns += units->items[i].turns;
    if (!ok && (ok = error->status == STATUS_PARTIAL)) {
        if (pass->file_count > 1 || pass->turns > 0) /* else it is the failure of the whole */
            log_warning("%s", error->message);
        pass->first_failure = pass->unread++ == 0 ? *error : pass->first_failure;
    }
    for (SortRecord piece; ok && sorter_next(&own, &piece);) {
        piece.place += first;
        sorter_add(pieces, piece);
    }
    ok = ok && sorter_check(&own, error);
    sorter_free(&own);
    return ok;
}

static bool put_aside(void *regrouper, uint64_t call, Str wrapped, Error *error) {
    (void)call;
    return regrouper_add(regrouper, wrapped, error);
}

static bool read_as_one(CallPass *pass, Range files, Error *error) {
    Units units = {0};
    Sorter pieces = {0};
    CallCensus census = {0};
    bool ok = true;
    for (int file = files.start; ok && file < files.end; file++)
        ok = cut_file(pass, file, &units, &pieces, error);
    ok = ok && census_take(&census, &pieces, SIZE_MAX, error) &&
         census_apply(&census, &units, pass->files, &pass->options, &pass->dissolved, error);
    sorter_free(&pieces);
    census_free(&census);
    for (int i = 0; ok && (size_t)i < units.count; i++)
        ok = unit_walk_read(&pass->walk, &(UnitCard){i, units.items[i], pass->files[units.items[i].file]},
                            put_aside, &pass->walk.regrouper, error);
    ok = ok && unit_walk_finish(&pass->walk, error);
    dict_free(&pass->dissolved);
    VECTOR_FREE(units);
    return ok;
}

bool calls_read(const StrVector *paths, const ReadOptions *options, CallVisitor *visit, void *context,
                Error *error) {
    const int count = (int)paths->count;
    const int step = options->calls_span_files ? count : 1;
    CallPass pass = {*options, NEW_ARRAY(InputFile, count), .file_count = count};
    pass.options.whole_calls = true;
    pass.walk = (UnitWalk){{&pass.options, .dissolved = &pass.dissolved}, visit, .context = context};
    for (int file = 0; file < count; file++) {
        pass.files[file].path = paths->items[file].data;
        dict_append(&batch_legend(&pass.walk.batch)->tables[NAMES_FILES], paths->items[file]);
    }
    bool ok = true;
    for (int file = 0; ok && file < count; file += step)
        ok = read_as_one(&pass, (Range){file, file + step}, error);
    unit_walk_free(&pass.walk);
    free(pass.files);
    notes_end(&pass.log);
    if (ok && pass.unread > 0 && pass.turns == 0)
        return FAIL(error, "%s", pass.first_failure.message);
    return ok && (pass.unread == 0 || FAIL_AS(error, STATUS_PARTIAL,
                                              "%d input file%s could not be read in full; see the warnings",
                                              pass.unread, plural(pass.unread)));
}
