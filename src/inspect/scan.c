#include "inspect/scan.h"

#include <inttypes.h>

#include "base/log.h"
#include "read/inputs.h"

typedef struct {
    RowVisitor *visit;
    void *context;
    Batch row;
    int64_t rejected;
    Error first_rejected;
} Scan;

static bool scan_file(Scan *scan, const char *path, const ReadOptions *options, Error *error) {
    Reader *reader = reader_open(path, -1, options, error);
    if (reader == NULL)
        return false;
    for (Batch *row = &scan->row; reader_next(reader, row); batch_clear(row)) {
        batch_set_name(row, COLUMN_FILE, 0, str_from(path));
        if (!batch_is_rejected(row, 0))
            scan->visit(scan->context, row);
        else if (scan->rejected++ == 0)
            error_set(&scan->first_rejected, STATUS_FAILED, "%s: %.*s",
                      batch_row_place(row, 0, &row->arena).data, STR_ARGS(batch_text(row, COLUMN_FAULT, 0)));
    }
    const bool ok = reader_check(reader, error);
    reader_close(reader);
    return ok;
}

bool scan_rows(const StrVector *names, const ReadOptions *options, RowVisitor *visit, void *context,
               Error *error) {
    Scan scan = {.visit = visit, .context = context};
    Arena arena = {0};
    StrVector paths = {0};
    int unread = 0;
    size_t misfits = 0; /* files that the options do not fit */
    bool ok = inputs_expand(names, &arena, &paths, error);
    for (size_t i = 0; ok && i < paths.count; i++) {
        if (scan_file(&scan, paths.items[i].data, options, error))
            continue;
        misfits += error->status == STATUS_FAILED;
        ok = error->status == STATUS_PARTIAL || (error->status == STATUS_FAILED && misfits < paths.count);
        unread++;
        if (ok)
            log_warning("%s", error->message);
    }
    if (ok && scan.rejected > 0)
        log_warning("%" PRId64 " bad row%s skipped; the first is %s", scan.rejected, plural(scan.rejected),
                    scan.first_rejected.message);
    batch_free(&scan.row);
    VECTOR_FREE(paths);
    arena_free(&arena);
    return ok && (unread == 0 || FAIL_AS(error, STATUS_PARTIAL,
                                         "%d input file%s could not be read in full; see the warnings",
                                         unread, plural(unread)));
}
