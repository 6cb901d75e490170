#include "inspect/scan.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/log.h"
#include "batch/calls.h"
#include "batch/copy.h"
#include "read/inputs.h"

enum { STRETCH_ROWS = 4096, STRETCH_BYTES = 4 << 20 };

typedef struct {
    ReadOptions options;
    BatchVisitor *visit;
    void *context;
    Batch row, stretch;
    int64_t first_place, next_place; /* of the file at hand, and of the one after it */
    int64_t rejected;
    Error first_rejected;
    int unread;
    size_t files, misfits; /* all, and those that the options do not fit */
} Scan;

static bool hand_over(void *context, Batch *batch, Error *error) {
    (void)error;
    Scan *scan = context;
    for (int row = 0; row < batch->rows; row++) {
        const int64_t place = scan->first_place + batch_integer(batch, COLUMN_PLACE, row);
        batch_set_integer(batch, COLUMN_PLACE, row, place);
        scan->next_place = MAX(scan->next_place, place + 1);
        if (batch_is_rejected(batch, row) && scan->rejected++ == 0)
            error_set(&scan->first_rejected, STATUS_FAILED, "%s: %.*s",
                      batch_row_place(batch, row, &batch->arena).data,
                      STR_ARGS(batch_text(batch, COLUMN_FAULT, row)));
    }
    scan->visit(scan->context, batch);
    return true;
}

static void end_stretch(Scan *scan) {
    batch_group_calls(&scan->stretch);
    batch_drop_unchosen_calls(&scan->stretch);
    hand_over(scan, &scan->stretch, NULL);
    batch_clear(&scan->stretch);
}

/* Whether the stretch should end before the row at hand. */
static bool is_due(const Scan *scan) {
    const Batch *stretch = &scan->stretch;
    const size_t bytes = stretch->columns[COLUMN_TEXT].items.count;
    const int64_t key = batch_integer(&scan->row, COLUMN_CALL_KEY, 0);
    return (stretch->rows >= STRETCH_ROWS || bytes >= STRETCH_BYTES) &&
           (key == 0 || key != batch_integer(stretch, COLUMN_CALL_KEY, stretch->rows - 1) ||
            call_is_too_long((uint64_t)stretch->rows / 2, bytes / 2));
}

static bool has_later_turns(const Scan *scan, Str path) {
    Error error;
    Reader *reader = reader_open(path.data, -1, &scan->options, &error);
    const bool found = reader != NULL && reader_find_turns(reader);
    reader_close(reader);
    return found;
}

/* Gives up before any row is handed over, and sets `*has_calls`, if a file that can be read again shows any
 * sign of calls. */
static bool stream_file(Scan *scan, Str path, bool *has_calls, Error *error) {
    struct stat status;
    bool may_restart = input_stat(path.data, &status) == 0 && S_ISREG(status.st_mode);
    Reader *reader = reader_open(path.data, -1, &scan->options, error);
    if (reader == NULL)
        return false;
    Batch *row = &scan->row;
    for (int64_t place = 0; !*has_calls && reader_next(reader, row); batch_clear(row)) {
        *has_calls =
            may_restart && (reader_has_turns(reader) || (is_due(scan) && has_later_turns(scan, path)));
        if (!*has_calls && is_due(scan)) {
            end_stretch(scan);
            may_restart = false;
        }
        batch_set_name(row, COLUMN_FILE, 0, path);
        batch_set_integer(row, COLUMN_PLACE, 0, place++);
        batch_append_all(&scan->stretch, row);
    }
    if (!*has_calls)
        end_stretch(scan);
    batch_clear(&scan->stretch);
    const bool ok = *has_calls || reader_check(reader, error);
    reader_close(reader);
    return ok;
}

static bool read_calls(Scan *scan, const StrVector *paths, Error *error) {
    const bool whole = calls_read(paths, &scan->options, hand_over, scan, error);
    scan->unread += !whole;
    return whole || error->status == STATUS_PARTIAL;
}

static bool scan_file(Scan *scan, Str path, Error *error) {
    bool has_calls = false;
    scan->first_place = scan->next_place;
    if (stream_file(scan, path, &has_calls, error) &&
        (!has_calls || read_calls(scan, &(StrVector){.items = &path, .count = 1}, error)))
        return true;
    if (error->status != STATUS_PARTIAL && (error->status != STATUS_FAILED || ++scan->misfits == scan->files))
        return false;
    log_warning("%s", error->message);
    scan->unread++;
    return true;
}

bool scan_calls(const StrVector *names, const ReadOptions *options, BatchVisitor *visit, void *context,
                Error *error) {
    Scan scan = {*options, visit, .context = context};
    scan.options.whole_calls = scan.options.bare = true;
    scan.stretch.legend = batch_legend(&scan.row);
    Arena arena = {0};
    StrVector paths = {0};
    bool ok = inputs_expand(names, &arena, &paths, error) &&
              (!options->calls_span_files || read_calls(&scan, &paths, error));
    scan.files = paths.count;
    for (size_t i = 0; ok && !options->calls_span_files && i < paths.count; i++)
        ok = scan_file(&scan, paths.items[i], error);
    if (ok && scan.rejected > 0)
        log_warning("%" PRId64 " bad row%s skipped; the first is %s", scan.rejected, plural(scan.rejected),
                    scan.first_rejected.message);
    batch_free(&scan.stretch);
    batch_free(&scan.row);
    VECTOR_FREE(paths);
    arena_free(&arena);
    if (!ok || scan.unread == 0)
        return ok;
    return !options->calls_span_files &&
           FAIL_AS(error, STATUS_PARTIAL, "%d input file%s could not be read in full; see the warnings",
                   scan.unread, plural(scan.unread));
}
