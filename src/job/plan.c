#include "job/plan.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/log.h"
#include "base/pulse.h"
#include "base/stop.h"
#include "read/inputs.h"

/* A unit is about a tenth of a second of work. */
enum { UNIT_ROWS = 4096, UNIT_BYTES = 1 << 20 };

/* What a rank reports of a file. Its units and its error text follow. */
typedef struct {
    int64_t file, size, units, error_bytes;
} Report;

typedef VECTOR(Unit) Units;

static bool is_among(const char *path, const StrVector *files) {
    for (size_t i = 0; i < files->count; i++)
        if (strcmp(path_name(path), path_name(files->items[i].data)) == 0 &&
            path_is_same_file(path, files->items[i].data))
            return true;
    return false;
}

/* Rank 0 lists the files, so that all ranks have one list however the folders change. */
static bool list_files(Plan *plan, const StrVector *inputs, const StrVector *excluded, const Par *par,
                       Error *error) {
    Buffer joined = {0};
    StrVector paths = {0};
    Arena arena = {0};
    const bool ok = par_agree(par, par_rank(par) != 0 || inputs_expand(inputs, &arena, &paths, error), error);
    for (size_t i = 0; i < paths.count; i++)
        if (!is_among(paths.items[i].data, excluded))
            buffer_append_bytes(&joined, paths.items[i].data, paths.items[i].size + 1);
    par_broadcast(par, &joined);
    for (Str rest = buffer_str(&joined), path; ok && str_next_piece(&rest, '\0', &path) && path.size > 0;)
        VECTOR_PUSH(plan->files, (PlanFile){.path = arena_str(&plan->arena, path).data});
    VECTOR_FREE(joined);
    VECTOR_FREE(paths);
    arena_free(&arena);
    return ok;
}

static bool cut_units(Reader *reader, int file, Units *units, Error *error) {
    for (bool more = true; more;) {
        if (!stop_check(error))
            return false;
        Unit unit = {.file = file, .start = reader_position(reader)};
        while (unit.rows < UNIT_ROWS && unit.bytes < UNIT_BYTES && (more = reader_next(reader, NULL))) {
            unit.rows++;
            unit.bytes = reader_position(reader).offset - unit.start.offset;
        }
        unit.hash = unit.content = reader_take_hash(reader);
        if (unit.rows > 0)
            VECTOR_PUSH(*units, unit);
    }
    return true;
}

/* Whoever has a masked row and a hash of the original can try every phone number. So these units are known
 * by their place in a file that has not been touched since. */
static void replace_hashes(Units *units, const char *path, const struct stat *status) {
    const uint64_t stamp = file_stamp(status, str_hash(str_from(path), 0));
    for (size_t i = 0; i < units->count; i++)
        units->items[i].hash =
            str_hash(STR_OF(units->items[i].start), stamp + (uint64_t)units->items[i].rows);
}

static bool scan_file(const char *path, const ReadOptions *options, Report *report, Units *units,
                      Error *error) {
    struct stat status;
    if (input_stat(path, &status) != 0) {
        file_describe_failure(error, "read", path);
        error->status = STATUS_PARTIAL;
        return false;
    }
    if (!S_ISREG(status.st_mode))
        return FAIL_AS(error, STATUS_PARTIAL,
                       "cannot read %s: it is a pipe or a device; give it as standard input, named -", path);
    report->size = status.st_size;
    Reader *reader = reader_open(path, report->size, options, error);
    if (reader == NULL)
        return false;
    const bool ok = cut_units(reader, (int)report->file, units, error) && reader_check(reader, error);
    reader_close(reader);
    if (options->confidential)
        replace_hashes(units, path, &status);
    return ok;
}

static bool scan_share(const Plan *plan, const ReadOptions *options, const Par *par, Buffer *reports,
                       Error *error) {
    Units units = {0};
    bool ok = true;
    for (size_t file = (size_t)par_rank(par); ok && file < plan->files.count; file += (size_t)par_size(par)) {
        Report report = {.file = (int64_t)file};
        units.count = 0;
        const bool whole = scan_file(plan->files.items[file].path, options, &report, &units, error);
        ok = whole || error->status == STATUS_PARTIAL;
        report.units = (int64_t)units.count;
        report.error_bytes = whole ? 0 : (int64_t)strlen(error->message);
        buffer_append_bytes(reports, &report, sizeof report);
        buffer_append_bytes(reports, units.items, units.count * sizeof(Unit));
        buffer_append_bytes(reports, error->message, (size_t)report.error_bytes);
    }
    VECTOR_FREE(units);
    return ok;
}

static int compare_units(const void *a, const void *b) {
    const Unit *first = a;
    const Unit *second = b;
    return first->file != second->file ? COMPARE(first->file, second->file)
                                       : position_compare(first->start, second->start);
}

static void merge_reports(Plan *plan, Str reports) {
    while (reports.size > 0) {
        Report report;
        memcpy(&report, reports.data, sizeof report);
        reports = str_after(reports, sizeof report);
        VECTOR_APPEND(plan->units, reports.data, report.units);
        reports = str_after(reports, (size_t)report.units * sizeof(Unit));
        plan->files.items[report.file].size = report.size;
        plan->files.items[report.file].error =
            arena_str(&plan->arena, str_slice(reports, 0, (size_t)report.error_bytes));
        reports = str_after(reports, (size_t)report.error_bytes);
    }
    VECTOR_SORT(plan->units, compare_units);
    for (size_t i = 0; i < plan->units.count; i++) {
        const Unit *unit = &plan->units.items[i];
        PlanFile *file = &plan->files.items[unit->file];
        file->hash = str_hash((Str){(const char *)&unit->hash, sizeof unit->hash}, file->hash);
        file->rows += unit->rows;
        plan->rows += unit->rows;
    }
}

/* An empty result must not replace a good one just because nothing could be read. */
static bool check_something_was_read(const Plan *plan, Error *error) {
    for (size_t i = 0; plan->rows == 0 && i < plan->files.count; i++)
        if (plan->files.items[i].error.size > 0)
            return FAIL(error, "%s", plan->files.items[i].error.data);
    return plan->files.count > 0 || FAIL(error, "--exclude leaves no file to read; check the input's path");
}

bool plan_make(Plan *plan, const StrVector *inputs, const StrVector *excluded, const ReadOptions *options,
               const Par *par, Error *error) {
    Buffer mine = {0};
    Buffer all = {0};
    const bool ok = list_files(plan, inputs, excluded, par, error) &&
                    par_agree(par, scan_share(plan, options, par, &mine, error), error);
    if (ok) {
        par_gather(par, buffer_str(&mine), &all);
        merge_reports(plan, buffer_str(&all));
    }
    VECTOR_FREE(mine);
    VECTOR_FREE(all);
    return ok && check_something_was_read(plan, error);
}

void plan_warn_of_growth(const Plan *plan, const Par *par) {
    enum { SHOWN = 5 };
    int64_t *grown = NEW_ARRAY(int64_t, plan->files.count); /* bytes, by file */
    for (size_t i = (size_t)par_rank(par); i < plan->files.count; i += (size_t)par_size(par)) {
        const PlanFile *file = &plan->files.items[i];
        struct stat status;
        if (file->error.size == 0 && input_stat(file->path, &status) == 0 && S_ISREG(status.st_mode))
            grown[i] = status.st_size - file->size;
        pulse_beat();
    }
    par_sum(par, grown, plan->files.count);
    int count = 0;
    for (size_t i = 0; i < plan->files.count; i++)
        if (grown[i] > 0 && ++count <= SHOWN)
            log_warning("%s grew by %" PRId64 " bytes during the run; the next run will label those",
                        plan->files.items[i].path, grown[i]);
    if (count > SHOWN)
        log_warning("%d more inputs grew during the run", count - SHOWN);
    free(grown);
}

void plan_free(Plan *plan) {
    VECTOR_FREE(plan->files);
    VECTOR_FREE(plan->units);
    arena_free(&plan->arena);
}
