#include "job/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/cadence.h"
#include "base/file.h"
#include "base/stop.h"
#include "job/entry.h"

enum { OPEN_LIMIT = 16 }; /* journals a rank; simulated ranks all share one limit on open files */

typedef struct {
    int journal, descriptor;
    const char *path; /* NULL while the slot is free */
    int64_t size, window_start;
    Buffer window; /* bytes that were read ahead */
} OpenFile;

/* What a rank tells rank 0 of an entry that it found. */
typedef struct {
    uint64_t hash;
    int32_t rows, rank;
    size_t index; /* among that rank's finds */
} JournalFind;

struct Journal {
    const Par *par;
    const Plan *plan;
    uint64_t fingerprint;
    StrVector paths; /* those of earlier attempts, then one for each rank of this one */
    int earlier;     /* how many of them */
    OpenFile own;    /* created at the first append */
    int64_t written;
    Cadence flush;
    Buffer bytes;
    Placements placements; /* this rank's */
    OpenFile reading[OPEN_LIMIT];
    Arena arena;
};

static bool close_file(OpenFile *file) {
    const bool closed = file->path == NULL || file->descriptor < 0 || close(file->descriptor) == 0;
    file->path = NULL;
    VECTOR_FREE(file->window);
    return closed;
}

static Placement placement_of(const PackedLayout *layout, int journal, int64_t offset) {
    return (Placement){
        .offset = offset + (int64_t)sizeof(EntryHeader), .journal = journal, .layout = *layout};
}

static void place_unit(Journal *journal, Placement place, const UnitCard *card) {
    place.unit = card->number;
    place.file = card->unit.file;
    place.first_line = card->unit.start.line;
    VECTOR_PUSH(journal->placements, place);
}

/* Lists the earlier journals' paths and then the stem of this attempt's. Those
 * of another model, rules or options are removed. */
static bool list_journals(Journal *journal, const char *folder, Error *error) {
    const char *prefix = arena_printf(&journal->arena, "%016" PRIx64 "-", journal->fingerprint).data;
    StrVector paths = {0};
    const bool ok = folder_list(folder, &journal->arena, &paths, error);
    bool dropped = false;
    for (size_t i = 0; i < paths.count; i++) {
        const Str path = paths.items[i];
        if (!str_ends_with(path, ".journal"))
            continue;
        if (str_starts_with(str_from(path_name(path.data)), prefix))
            VECTOR_PUSH(journal->paths, path);
        else
            dropped |= unlink(path.data) == 0;
    }
    if (dropped)
        log_info("dropping the work of an earlier attempt, which had another model, rules or options");
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    VECTOR_PUSH(journal->paths, arena_printf(&journal->arena, "%s/%s%lld.%09ld", folder, prefix,
                                             (long long)now.tv_sec, now.tv_nsec));
    VECTOR_FREE(paths);
    return ok;
}

static bool name_journals(Journal *journal, const char *folder, Error *error) {
    const Par *par = journal->par;
    if (!par_agree(par, par_rank(par) != 0 || list_journals(journal, folder, error), error))
        return false;
    par_broadcast_strings(par, &journal->paths, &journal->arena);
    const Str stem = journal->paths.items[--journal->paths.count];
    journal->earlier = (int)journal->paths.count;
    for (int rank = 0; rank < par_size(par); rank++)
        VECTOR_PUSH(journal->paths, arena_printf(&journal->arena, "%.*s-%d.journal", STR_ARGS(stem), rank));
    return true;
}

/* Appends each whole entry's placement, and a JournalFind. What cannot be read is simply labelled again. */
static void scan_journal(Journal *journal, int index, Placements *places, Buffer *found) {
    const int descriptor = open(journal->paths.items[index].data, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    struct stat status = {0};
    EntryHeader header;
    PackedLayout layout;
    fstat(descriptor, &status);
    for (int64_t offset = 0; entry_read(&journal->bytes, &header, &layout, descriptor, offset, status.st_size,
                                        journal->fingerprint);
         offset += (int64_t)journal->bytes.count) {
        const JournalFind find = {header.unit_hash, (int32_t)layout.rows, par_rank(journal->par),
                                  places->count};
        buffer_append(found, STR_OF(find));
        VECTOR_PUSH(*places, placement_of(&layout, index, offset));
    }
    close(descriptor);
}

/* Units are matched by content, so a changed input costs only its own changed units. Each rank is dealt the
 * finds of its own that are of use, and their cards. */
static void match_finds(const Plan *plan, const Buffer *found, Buffer *bags, IntVector *pending) {
    const JournalFind *all = (const void *)buffer_str(found).data;
    Dict hashes = {0};
    const size_t count = found->count / sizeof *all;
    size_t *places = NEW_ARRAY(size_t, count); /* by hash */
    for (size_t i = 0; i < count; i++)
        places[dict_add(&hashes, STR_OF(all[i].hash))] = i;
    int64_t rows = 0;
    for (int index = 0; (size_t)index < plan->units.count; index++) {
        const Unit *unit = &plan->units.items[index];
        const int id = dict_find(&hashes, STR_OF(unit->hash));
        if (id == NONE || all[places[id]].rows != unit->rows) {
            VECTOR_PUSH(*pending, index);
            continue;
        }
        rows += unit->rows;
        const JournalFind *find = &all[places[id]];
        buffer_append(&bags[find->rank], STR_OF(find->index));
        unit_card_put(&bags[find->rank], plan, index);
    }
    if (rows > 0)
        log_info("continuing: an earlier attempt finished %" PRId64 " row%s", rows, plural(rows));
    dict_free(&hashes);
    free(places);
}

static void take_over(Journal *journal, IntVector *pending) {
    const Par *par = journal->par;
    Buffer *bags = par_bags(par);
    Buffer found = {0};
    Placements places = {0};
    for (int index = par_rank(par); index < journal->earlier; index += par_size(par))
        scan_journal(journal, index, &places, &found);
    par_collect(par, &found);
    match_finds(journal->plan, &found, bags, pending);
    par_exchange(par, bags, &found);
    size_t index = 0;
    UnitCard card;
    for (Str rest = buffer_str(&found);
         places.count > 0 && STR_NEXT(&rest, index) && unit_card_take(&rest, &card);)
        place_unit(journal, places.items[index], &card);
    VECTOR_FREE(places);
    VECTOR_FREE(found);
}

Journal *journal_open(const char *folder, uint64_t fingerprint, const Plan *plan, IntVector *pending,
                      const Par *par, Error *error) {
    Journal *journal = NEW(Journal);
    *journal = (Journal){.par = par, .plan = plan, .fingerprint = fingerprint, .flush = cadence_start()};
    if (!name_journals(journal, folder, error)) {
        journal_close(journal);
        return NULL;
    }
    take_over(journal, pending);
    return journal;
}

void journal_close(Journal *journal) {
    if (journal == NULL)
        return;
    close_file(&journal->own);
    for (int i = 0; i < OPEN_LIMIT; i++)
        close_file(&journal->reading[i]);
    VECTOR_FREE(journal->paths);
    VECTOR_FREE(journal->bytes);
    VECTOR_FREE(journal->placements);
    arena_free(&journal->arena);
    free(journal);
}

static bool flush_if_due(Journal *journal, Error *error) {
    if (!cadence_is_due(journal->flush))
        return true;
    const double began = clock_seconds();
    const bool ok = file_flush(journal->own.descriptor, journal->own.path, error);
    journal->flush = cadence_after(began);
    return ok;
}

bool journal_append(Journal *journal, const UnitCard *card, Batch *batch, Error *error) {
    OpenFile *own = &journal->own;
    if (own->path == NULL) {
        own->journal = journal->earlier + par_rank(journal->par);
        own->path = journal->paths.items[own->journal].data;
        own->descriptor = open(own->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (own->descriptor < 0)
            return FAIL_FILE(error, "write", own->path);
    }
    entry_prepare(batch, card->unit.start.line, journal->plan->has_turns);
    const PackedLayout layout = entry_encode(&journal->bytes, batch, card->unit.hash, journal->fingerprint);
    place_unit(journal, placement_of(&layout, own->journal, journal->written), card);
    journal->written += (int64_t)journal->bytes.count;
    return file_write_all(own->descriptor, buffer_str(&journal->bytes), own->path, error) &&
           flush_if_due(journal, error);
}

static int compare_placements(const void *a, const void *b) {
    return COMPARE(((const Placement *)a)->unit, ((const Placement *)b)->unit);
}

static void share_placements(Journal *journal) {
    Buffer *bags = par_bags(journal->par);
    Buffer mine = {0};
    for (size_t i = 0; i < journal->placements.count; i++) {
        const Placement *place = &journal->placements.items[i];
        buffer_append(
            &bags[plan_rank_of((size_t)place->unit, (size_t)journal->plan->unit_count, journal->par)],
            STR_OF(*place));
    }
    VECTOR_FREE(journal->placements);
    par_exchange(journal->par, bags, &mine);
    journal->placements =
        (Placements){(void *)mine.items, mine.count / sizeof(Placement), mine.count / sizeof(Placement)};
}

/* On NFS, closing is what makes the bytes visible to other nodes, and what reports a full disk. */
const Placements *journal_end_writing(Journal *journal, Error *error) {
    const char *path = journal->own.path;
    VECTOR_FREE(journal->bytes);
    if (!par_agree(journal->par, close_file(&journal->own) || FAIL_FILE(error, "write", path), error))
        return NULL;
    if (par_size(journal->par) > 1)
        share_placements(journal);
    VECTOR_SORT(journal->placements, compare_placements);
    return &journal->placements;
}

/* Where each file is a call, a unit's arrays are a few bytes each, and those of the next unit lie close. */
static bool read_bytes(OpenFile *file, void *bytes, size_t size, int64_t offset, Error *error) {
    enum { SMALL = 1 << 10, WINDOW = 32 << 10 };
    Buffer *window = &file->window;
    if (size > SMALL)
        return file_read_at(file->descriptor, bytes, size, offset, file->path, error);
    if (offset < file->window_start || offset + (int64_t)size > file->window_start + (int64_t)window->count) {
        file->window_start = offset;
        VECTOR_RESIZE(*window, MAX(MIN(file->size - offset, WINDOW), (int64_t)size));
        if (!file_read_at(file->descriptor, window->items, window->count, offset, file->path, error))
            return false;
    }
    memory_copy(bytes, window->items + (offset - file->window_start), size);
    return true;
}

bool journal_read(Journal *journal, int number, int64_t offset, size_t size, void *bytes, Error *error) {
    OpenFile *file = &journal->reading[number % OPEN_LIMIT];
    if (file->path == NULL || file->journal != number) {
        close_file(file);
        file->journal = number;
        file->path = journal->paths.items[number].data;
        file->descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
        struct stat status;
        if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0)
            return FAIL(error, "cannot read %s: %s; the output must be on a file system that all nodes share",
                        file->path, strerror(errno));
        file->size = status.st_size;
    }
    return stop_check(error) && read_bytes(file, bytes, size, offset, error);
}
