#include "read/cutter.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/log.h"
#include "base/stop.h"
#include "batch/calls.h"
#include "read/inputs.h"

/* A row weighs 1, and more if it is long. It offers a cut with the chance of its weight in OFFER_WEIGHT, and
 * the offer is taken unless another came just before. Units then weigh 3,400 on average. */
enum { WEIGHT_BYTES = 256, OFFER_WEIGHT = 2048, LEAST_WEIGHT = 1024, MOST_WEIGHT = 8192, WINDOW_ROWS = 8 };

enum { WATCHED_CALLS = 256 };

typedef struct {
    const InputFile *file;
    FileStretch *stretch;
    const ReadOptions *options;
    uint64_t stamp;
    Units *units;
    Sorter *pieces;
    int64_t count; /* the stretch's units so far */
    Unit unit;
    int64_t weight;
    Seam seam; /* after the last row */
    bool is_due;
    Dict keys;
    VECTOR(SortRecord) calls;          /* the unit's pieces, by key */
    int call;                          /* the last row's, among them; or NONE */
    SortRecord watched[WATCHED_CALLS]; /* the sums of some calls that have many turns */
} UnitCutter;

bool call_judge_too_long(int64_t key, const char *path, int64_t line, const ReadOptions *options,
                         Dict *dissolved, Error *error) {
    static const char REMEDY[] =
        "name the column that tells calls apart with --call-column, or give --call-column none";
    if (options->call_column != NULL)
        return FAIL(error, "%s:%" PRId64 ": the column \"%s\" puts over %d rows or %d MiB in one call; %s",
                    path, line, options->call_column, CALL_TURN_LIMIT, CALL_BYTE_LIMIT >> 20, REMEDY);
    if (dict_add(dissolved, STR_OF(key)) == 0)
        log_warning("%s:%" PRId64
                    ": over %d rows or %d MiB share one call id, so each such row stands alone; %s",
                    path, line, CALL_TURN_LIMIT, CALL_BYTE_LIMIT >> 20, REMEDY);
    return true;
}

static bool is_too_long(const SortRecord *piece) {
    return call_is_too_long(piece->load[PIECE_TURNS], piece->load[PIECE_BYTES]);
}

/* So that a wrong column is refused without the whole file being read. */
static bool watch(UnitCutter *cutter, const SortRecord *piece, Error *error) {
    SortRecord *sum = &cutter->watched[(piece->key >> 1) % WATCHED_CALLS];
    if (sum->key != piece->key)
        *sum = (SortRecord){.key = piece->key, .place = cutter->unit.start.line};
    sum->load[PIECE_TURNS] += piece->load[PIECE_TURNS];
    sum->load[PIECE_BYTES] += piece->load[PIECE_BYTES];
    return !is_too_long(sum) ||
           call_judge_too_long(0, cutter->file->path, sum->place, cutter->options, NULL, error);
}

/* Whoever has a masked row and a hash of the original can try every phone number. So confidential units are
 * known by their place in a file that has not been touched since. */
static bool end_unit(UnitCutter *cutter, Error *error) {
    Unit *unit = &cutter->unit;
    const bool confidential = cutter->options->confidential;
    unit->hash =
        confidential ? str_hash(STR_OF(unit->start), cutter->stamp + (uint64_t)unit->turns) : unit->content;
    for (size_t i = 0; i < cutter->calls.count; i++) {
        SortRecord *piece = &cutter->calls.items[i];
        piece->load[PIECE_HASH] = confidential ? unit->hash : piece->load[PIECE_HASH];
        sorter_add(cutter->pieces, *piece);
        if (cutter->options->call_column != NULL && !watch(cutter, piece, error))
            return false;
    }
    if (unit->turns > 0)
        VECTOR_PUSH(*cutter->units, *unit);
    cutter->count++;
    cutter->weight = 0;
    cutter->calls.count = 0;
    cutter->call = NONE;
    cutter->is_due = false;
    dict_clear(&cutter->keys);
    return stop_check(error) && sorter_check(cutter->pieces, error);
}

static bool continues_call(const UnitCutter *cutter, RowMark mark) {
    return cutter->call != NONE && cutter->calls.items[cutter->call].key == (uint64_t)mark.call_key;
}

static void add_turn(UnitCutter *cutter, RowMark mark) {
    if (!continues_call(cutter, mark))
        cutter->call = mark.call_key != 0 ? dict_add(&cutter->keys, STR_OF(mark.call_key)) : NONE;
    if (cutter->call == NONE)
        return;
    if (cutter->call == (int)cutter->calls.count)
        VECTOR_PUSH(cutter->calls, (SortRecord){(uint64_t)mark.call_key,
                                                cutter->count,
                                                {[PIECE_STRETCH] = (uint64_t)cutter->stretch->number}});
    uint64_t *load = cutter->calls.items[cutter->call].load;
    load[PIECE_HASH] = str_hash(STR_OF(mark.hash), load[PIECE_HASH]);
    load[PIECE_TURNS]++;
    load[PIECE_BYTES] += (uint64_t)mark.bytes;
}

static int64_t weight_of(RowMark mark) {
    return MAX(mark.bytes / WEIGHT_BYTES, 1);
}

/* Whether a cut is due after the row that starts at the seam. A cut would betray a little of a confidential
 * row's hash, so there its place decides. */
static bool seam_pass(Seam *seam, RowMark mark, const ReadOptions *options) {
    seam->rolling = (seam->rolling << (64 / WINDOW_ROWS)) +
                    (options->confidential ? str_hash(STR_OF(seam->at), 0) : mark.hash);
    seam->window = MIN(seam->window + 1, WINDOW_ROWS);
    const bool offers = seam->window < WINDOW_ROWS ||
                        (int64_t)(seam->rolling / (UINT64_MAX / OFFER_WEIGHT + 1)) < weight_of(mark);
    const bool is_due =
        offers && seam->window == WINDOW_ROWS && seam->quiet + weight_of(mark) >= LEAST_WEIGHT;
    seam->quiet = offers ? 0 : seam->quiet + weight_of(mark);
    return is_due;
}

Seam seam_find(Reader *reader, int64_t limit, const ReadOptions *options) {
    Seam seam = {.at = reader_position(reader)};
    int64_t call = 0;
    for (bool is_due = false; seam.at.offset < limit && reader_next(reader, NULL);
         seam.at = reader_position(reader)) {
        const RowMark mark = reader_mark(reader);
        if (is_due && (mark.call_key == 0 || mark.call_key != call))
            return seam;
        call = mark.call_key;
        is_due |= seam_pass(&seam, mark, options);
    }
    return (Seam){0};
}

static void add_row(UnitCutter *cutter, RowMark mark) {
    Unit *unit = &cutter->unit;
    add_turn(cutter, mark);
    unit->turns++;
    unit->rows += !mark.is_context;
    unit->bytes += mark.bytes;
    unit->content = str_hash(STR_OF(mark.hash), unit->content);
    cutter->weight += weight_of(mark);
    cutter->is_due |= seam_pass(&cutter->seam, mark, cutter->options) || cutter->weight >= MOST_WEIGHT;
}

static int find_among_later(const FileStretch *stretch, const Seam *seam) {
    for (int i = 0; i < stretch->later_count && stretch->later[i].at.offset <= seam->at.offset; i++)
        if (memcmp(&stretch->later[i], seam, sizeof *seam) == 0)
            return i;
    return NONE;
}

static bool cut_rows(UnitCutter *cutter, Reader *reader, Error *error) {
    FileStretch *stretch = cutter->stretch;
    Position *start = &cutter->seam.at;
    if (start->offset > 0)
        reader_seek(reader, *start);
    for (cutter->unit.start = *start = reader_position(reader); reader_next(reader, NULL);
         *start = reader_position(reader)) {
        const RowMark mark = reader_mark(reader);
        cutter->is_due |= mark.starts_group && cutter->weight >= LEAST_WEIGHT / 4;
        if (cutter->is_due &&
            (!continues_call(cutter, mark) || is_too_long(&cutter->calls.items[cutter->call]))) {
            if ((stretch->met = find_among_later(stretch, &cutter->seam)) != NONE)
                break;
            if (!end_unit(cutter, error))
                return false;
            cutter->unit = (Unit){.file = stretch->file, .start = *start};
        }
        add_row(cutter, mark);
    }
    return end_unit(cutter, error);
}

/* Pieces of calls may point to its units, so those stay, with nothing in them. */
static void pass_over(Units *units, size_t first, Error *error) {
    for (size_t i = first; i < units->count; i++)
        units->items[i] = (Unit){.file = units->items[i].file, .start = units->items[i].start};
    error->status = STATUS_PARTIAL;
}

bool units_cut(InputFile *file, FileStretch *stretch, const ReadOptions *options, Units *units,
               Sorter *pieces, Buffer *notes, Error *error) {
    struct stat status;
    stretch->met = NONE;
    if (input_stat(file->path, &status) != 0) {
        file_describe_failure(error, "read", file->path);
        error->status = STATUS_PARTIAL;
        return false;
    }
    if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return FAIL_AS(error, STATUS_PARTIAL,
                       "cannot read %s: it is a pipe or a device; give it as standard input, named -",
                       file->path);
    file->size = file->size > 0 ? file->size : status.st_size;
    const size_t first = units->count;
    Reader *reader = input_file_open(file, options, error);
    if (reader == NULL) {
        error->status = error->status == STATUS_FAILED ? STATUS_PARTIAL : error->status;
        return false;
    }
    UnitCutter cutter = {file,
                         stretch,
                         options,
                         file_stamp(&status, str_hash(str_from(file->path), 0)),
                         units,
                         pieces,
                         .unit.file = stretch->file,
                         .seam = stretch->start,
                         .call = NONE};
    const bool is_cut = cut_rows(&cutter, reader, error);
    const bool ok = is_cut && reader_conclude(reader, notes, error);
    const bool is_misfit = is_cut && !ok && error->status == STATUS_FAILED;
    if (is_misfit)
        pass_over(units, first, error);
    file->has_turns = !is_misfit && reader_has_turns(reader);
    file->can_jump = reader_can_jump(reader);
    reader_close(reader);
    dict_free(&cutter.keys);
    VECTOR_FREE(cutter.calls);
    return ok;
}
