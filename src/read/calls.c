#include "read/calls.h"

#include "base/log.h"
#include "base/stop.h"
#include "batch/calls.h"
#include "batch/carried.h"
#include "read/census.h"
#include "read/notes.h"
#include "read/regroup.h"

typedef struct {
    ReadOptions options;
    CallVisitor *visit;
    void *context;
    InputFile *files;
    int unread;
    int64_t turns;
    Error first_failure;
    NoteLog log;
    Batch batch;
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

static bool put_aside(Batch *batch, Regrouper *regrouper, Error *error) {
    Buffer bytes = {0};
    bool ok = true;
    batch_print_fields(batch);
    for (int row = 0; ok && row < batch->rows; row++, bytes.count = 0) {
        regrouper_wrap(batch, row, !batch_is_context(batch, row), &bytes);
        ok = regrouper_add(regrouper, buffer_str(&bytes), error);
    }
    VECTOR_FREE(bytes);
    return ok;
}

static bool visit_unit(CallPass *pass, Error *error) {
    batch_group_calls(&pass->batch);
    batch_drop_unchosen_calls(&pass->batch);
    return pass->batch.rows == 0 || pass->visit(pass->context, &pass->batch, error);
}

static bool visit_units(CallPass *pass, const Units *units, const Dict *dissolved, Error *error) {
    UnitReader reader = {pass->files, &pass->options, .dissolved = dissolved};
    Regrouper regrouper = {0};
    Batch *batch = &pass->batch;
    bool ok = true;
    for (int i = 0; ok && (size_t)i < units->count; i++)
        ok = stop_check(error) && unit_read(&reader, &units->items[i], i, batch, error) &&
             (units->items[i].is_open ? put_aside(batch, &regrouper, error) : visit_unit(pass, error));
    unit_reader_close(&reader);
    while (ok && (ok = stop_check(error) && regrouper_take(&regrouper, batch, error)) && batch->rows > 0)
        ok = pass->visit(pass->context, batch, error);
    regrouper_free(&regrouper);
    return ok;
}

static bool read_as_one(CallPass *pass, Range files, Error *error) {
    Units units = {0};
    Sorter pieces = {0};
    CallCensus census = {0};
    Dict dissolved = {0};
    bool ok = true;
    for (int file = files.start; ok && file < files.end; file++)
        ok = cut_file(pass, file, &units, &pieces, error);
    ok = ok && census_take(&census, &pieces, units.count, error) &&
         census_apply(&census, &units, pass->files, &pass->options, &dissolved, error);
    sorter_free(&pieces);
    census_free(&census);
    ok = ok && visit_units(pass, &units, &dissolved, error);
    dict_free(&dissolved);
    VECTOR_FREE(units);
    return ok;
}

bool calls_read(const StrVector *paths, const ReadOptions *options, CallVisitor *visit, void *context,
                Error *error) {
    const int count = (int)paths->count;
    const int step = options->calls_span_files ? count : 1;
    CallPass pass = {*options, visit, context, .files = NEW_ARRAY(InputFile, count)};
    pass.options.whole_calls = true;
    for (int file = 0; file < count; file++) {
        pass.files[file].path = paths->items[file].data;
        dict_append(&batch_legend(&pass.batch)->tables[NAMES_FILES], paths->items[file]);
    }
    bool ok = true;
    for (int file = 0; ok && file < count; file += step)
        ok = read_as_one(&pass, (Range){file, file + step}, error);
    batch_free(&pass.batch);
    free(pass.files);
    notes_end(&pass.log);
    if (ok && pass.unread > 0 && pass.turns == 0)
        return FAIL(error, "%s", pass.first_failure.message);
    return ok && (pass.unread == 0 || FAIL_AS(error, STATUS_PARTIAL,
                                              "%d input file%s could not be read in full; see the warnings",
                                              pass.unread, plural(pass.unread)));
}
