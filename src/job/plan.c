#include "job/plan.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/log.h"
#include "base/pulse.h"
#include "base/stop.h"
#include "par/post.h"
#include "read/census.h"
#include "read/inputs.h"
#include "read/notes.h"

/* What a rank reports of a file. Its units, its error text and its notes follow. */
typedef struct {
    int64_t file, size, has_turns, units, error_bytes, note_bytes;
} Report;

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
        VECTOR_PUSH(plan->files, (InputFile){.path = arena_str(&plan->arena, path).data});
    VECTOR_FREE(joined);
    VECTOR_FREE(paths);
    arena_free(&arena);
    return ok;
}

static bool scan_share(const Plan *plan, const ReadOptions *options, const Par *par, Buffer *reports,
                       Sorter *pieces, Error *error) {
    Units units = {0};
    Buffer notes = {0};
    bool ok = true;
    for (size_t file = (size_t)par_rank(par); ok && file < plan->files.count; file += (size_t)par_size(par)) {
        InputFile input = plan->files.items[file];
        units.count = notes.count = 0;
        const bool whole = units_cut(&input, (int)file, options, &units, pieces, &notes, error);
        ok = whole || error->status == STATUS_PARTIAL;
        const Report report = {(int64_t)file,
                               input.size,
                               input.has_turns,
                               (int64_t)units.count,
                               whole ? 0 : (int64_t)strlen(error->message),
                               (int64_t)notes.count};
        buffer_append_bytes(reports, &report, sizeof report);
        buffer_append_bytes(reports, units.items, units.count * sizeof(Unit));
        buffer_append_bytes(reports, error->message, (size_t)report.error_bytes);
        buffer_append(reports, buffer_str(&notes));
    }
    VECTOR_FREE(units);
    VECTOR_FREE(notes);
    return ok;
}

static int compare_units(const void *a, const void *b) {
    const Unit *first = a;
    const Unit *second = b;
    return first->file != second->file ? COMPARE(first->file, second->file)
                                       : position_compare(first->start, second->start);
}

static void merge_reports(Plan *plan, Str reports) {
    NoteLog log = {0};
    while (reports.size > 0) {
        Report report;
        memcpy(&report, reports.data, sizeof report);
        reports = str_after(reports, sizeof report);
        VECTOR_APPEND(plan->units, reports.data, report.units);
        reports = str_after(reports, (size_t)report.units * sizeof(Unit));
        plan->files.items[report.file].size = report.size;
        plan->has_turns |= report.has_turns && report.units > 0;
        plan->files.items[report.file].error =
            arena_str(&plan->arena, str_slice(reports, 0, (size_t)report.error_bytes));
        reports = str_after(reports, (size_t)report.error_bytes);
        notes_log(&log, str_slice(reports, 0, (size_t)report.note_bytes));
        reports = str_after(reports, (size_t)report.note_bytes);
    }
    notes_end(&log);
    VECTOR_SORT(plan->units, compare_units);
}

/* Each call's pieces go to one rank. */
typedef struct {
    Sorter *mine, received;
    int64_t *first_units; /* by file */
} PieceExchange;

static bool send_pieces(void *context, Post *post, bool *more, Error *error) {
    enum { PIECES_A_ROUND = 1 << 15 };
    const PieceExchange *exchange = context;
    SortRecord piece;
    for (int i = 0; i < PIECES_A_ROUND && (*more = sorter_next(exchange->mine, &piece)); i++) {
        piece.place += exchange->first_units[piece.load[PIECE_FILE]];
        post_send(post, piece.key >> 1, STR_OF(piece));
    }
    return stop_check(error) && sorter_check(exchange->mine, error);
}

static bool receive_piece(void *context, Str letter, Error *error) {
    Sorter *received = &((PieceExchange *)context)->received;
    SortRecord piece;
    memcpy(&piece, letter.data, sizeof piece);
    sorter_add(received, piece);
    return sorter_check(received, error);
}

static void add_up_census(CallCensus *census, const Par *par) {
    Buffer all = {0};
    par_sum(par, census->outside.items, census->outside.count);
    par_sum(par, census->open.items, census->open.count);
    par_gather(par,
               (Str){(const char *)census->long_calls.items, census->long_calls.count * sizeof(LongCall)},
               &all);
    census->long_calls.count = 0;
    VECTOR_APPEND(census->long_calls, all.items, all.count / sizeof(LongCall));
    VECTOR_FREE(all);
}

static bool take_census(Plan *plan, Sorter *pieces, const ReadOptions *options, const Par *par,
                        Error *error) {
    int64_t count = pieces->count;
    par_sum(par, &count, 1);
    plan->has_calls = count > 0;
    if (!plan->has_calls)
        return true;
    PieceExchange exchange = {pieces, .first_units = NEW_ARRAY(int64_t, plan->files.count)};
    CallCensus census = {0};
    for (size_t i = plan->units.count; i-- > 0;)
        exchange.first_units[plan->units.items[i].file] = (int64_t)i;
    const bool ok = post_run(&(Correspondent){send_pieces, receive_piece, &exchange}, par, error) &&
                    par_agree(par, census_take(&census, &exchange.received, plan->units.count, error), error);
    if (ok)
        add_up_census(&census, par);
    const bool fits =
        ok && census_apply(&census, &plan->units, plan->files.items, options, &plan->dissolved, error);
    census_free(&census);
    sorter_free(&exchange.received);
    free(exchange.first_units);
    return fits;
}

/* What a unit's rows hold also depends on whether the run has turns and calls at all. */
static void sum_up_units(Plan *plan) {
    const uint64_t kind = (uint64_t)plan->has_turns + plan->has_calls;
    for (size_t i = 0; i < plan->units.count; i++) {
        Unit *unit = &plan->units.items[i];
        unit->hash += kind;
        InputFile *file = &plan->files.items[unit->file];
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
    Sorter pieces = {0};
    bool ok = list_files(plan, inputs, excluded, par, error) &&
              par_agree(par, scan_share(plan, options, par, &mine, &pieces, error), error);
    if (ok) {
        par_gather(par, buffer_str(&mine), &all);
        merge_reports(plan, buffer_str(&all));
        ok = take_census(plan, &pieces, options, par, error);
        sum_up_units(plan);
    }
    sorter_free(&pieces);
    VECTOR_FREE(mine);
    VECTOR_FREE(all);
    return ok && check_something_was_read(plan, error);
}

void plan_warn_of_growth(const Plan *plan, const Par *par) {
    enum { SHOWN = 5 };
    int64_t *grown = NEW_ARRAY(int64_t, plan->files.count); /* bytes, by file */
    for (size_t i = (size_t)par_rank(par); i < plan->files.count; i += (size_t)par_size(par)) {
        const InputFile *file = &plan->files.items[i];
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
    dict_free(&plan->dissolved);
    arena_free(&plan->arena);
}
