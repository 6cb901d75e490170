#include "job/survey.h"

#include <sys/stat.h>

#include "base/pulse.h"
#include "read/inputs.h"
#include "read/stream.h"

enum { LEAST_STRETCH = 1 << 20, LEAST_UNPACKED = 256 << 10 };

typedef struct {
    int64_t stored, unpacked; /* the latter is 0 without a copy */
} FileSizes;

/* A seam is sought between `from` and `to`, and its line is counted from `before`, where the last was sought.
 */
typedef struct {
    int64_t before, from, to;
} SeamSearch;

typedef VECTOR(SeamSearch) SeamSearches;

/* Named as a draft, so that the next run removes one that a dead run left. */
static const char *copy_path(Arena *arena, const char *folder, size_t file) {
    return arena_printf(arena, "%s/input-%zu.draft", folder, file).data;
}

static FileSizes *measure_files(Plan *plan, const char *folder, const ReadOptions *options, const Par *par) {
    FileSizes *sizes = NEW_ARRAY(FileSizes, plan->files.count);
    for (size_t i = (size_t)par_rank(par); i < plan->files.count; i += (size_t)par_size(par), pulse_beat()) {
        const char *path = plan->files.items[i].path;
        struct stat status;
        if (input_stat(path, &status) == 0 && S_ISREG(status.st_mode))
            sizes[i].stored = status.st_size;
        if (sizes[i].stored >= LEAST_UNPACKED && folder != NULL && !options->confidential)
            sizes[i].unpacked = stream_unpack(path, sizes[i].stored, copy_path(&plan->arena, folder, i));
    }
    par_rest(par);
    par_sum(par, (int64_t *)sizes, 2 * plan->files.count);
    for (size_t i = 0; i < plan->files.count; i++) {
        plan->files.items[i].size = sizes[i].stored;
        plan->files.items[i].copy = sizes[i].unpacked > 0 ? copy_path(&plan->arena, folder, i) : NULL;
    }
    return sizes;
}

static int64_t text_size(FileSizes sizes) {
    return sizes.unpacked > 0 ? sizes.unpacked : sizes.stored;
}

/* There are at most as many searches as ranks. */
static SeamSearches divide_files(Survey *survey, const FileSizes *sizes, size_t count, int ranks) {
    SeamSearches searches = {0};
    int64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += text_size(sizes[i]);
    const int64_t target = MAX(total / ranks, LEAST_STRETCH);
    for (size_t i = 0; i < count; i++) {
        const int64_t parts = MAX((text_size(sizes[i]) + target / 2) / target, 1);
        const int64_t step = text_size(sizes[i]) / parts;
        for (int64_t part = 1; part < parts; part++) {
            VECTOR_PUSH(survey->files, (int)i);
            VECTOR_PUSH(searches, (SeamSearch){(part - 1) * step, part * step, (part + 1) * step});
        }
    }
    return searches;
}

/* The first line after `from`. Its number counts from the first after `before`, or from the file's start. */
static Position count_lines(const InputFile *file, SeamSearch search, const ReadOptions *options) {
    Error unused;
    Reader *reader = input_file_open(file, options, &unused);
    Position line = {0};
    if (reader != NULL && reader_can_share(reader)) {
        if (search.before > 0) {
            reader_seek(reader, (Position){.offset = search.before, .line = -1});
            reader_skip_lines(reader, search.before);
        }
        reader_skip_lines(reader, search.from);
        line = reader_position(reader);
    }
    reader_close(reader);
    return line;
}

static Seam find_seam(const InputFile *file, Position line, int64_t limit, const ReadOptions *options) {
    Error unused;
    Reader *reader = line.offset > 0 ? input_file_open(file, options, &unused) : NULL;
    if (reader == NULL)
        return (Seam){0};
    reader_seek(reader, (Position){.offset = line.offset, .line = line.line});
    const Seam seam = seam_find(reader, limit, options);
    reader_close(reader);
    return seam;
}

/* A wrong seam costs only time: the stretch before it never meets it, and reads on. */
static void find_seams(Survey *survey, const Plan *plan, const SeamSearches *searches,
                       const ReadOptions *options, const Par *par) {
    const size_t count = searches->count;
    const size_t mine = (size_t)par_rank(par);
    const InputFile *file = mine < count ? &plan->files.items[survey->files.items[mine]] : NULL;
    Position *lines = NEW_ARRAY(Position, count);
    if (file != NULL)
        lines[mine] = count_lines(file, searches->items[mine], options);
    par_union(par, (uint64_t *)lines, (int)(count * (sizeof *lines / sizeof(uint64_t))));
    for (size_t i = 1; i < count; i++)
        lines[i].line += searches->items[i].before > 0 ? lines[i - 1].line : 0;
    VECTOR_ZERO(survey->seams, count);
    if (file != NULL)
        survey->seams.items[mine] = find_seam(file, lines[mine], searches->items[mine].to, options);
    par_union(par, (uint64_t *)survey->seams.items, (int)(count * (sizeof(Seam) / sizeof(uint64_t))));
    free(lines);
}

void survey_take(Survey *survey, Plan *plan, const char *folder, const ReadOptions *options, const Par *par) {
    if (par_size(par) == 1)
        return;
    FileSizes *sizes = measure_files(plan, folder, options, par);
    SeamSearches searches = divide_files(survey, sizes, plan->files.count, par_size(par));
    if (searches.count > 0)
        find_seams(survey, plan, &searches, options, par);
    VECTOR_FREE(searches);
    free(sizes);
}

FileStretch survey_stretch(const Survey *survey, const Plan *plan, int number) {
    const int seam = number - (int)plan->files.count;
    FileStretch stretch = {seam < 0 ? number : survey->files.items[seam], number, .met = NONE};
    if (seam >= 0)
        stretch.start = survey->seams.items[seam];
    for (int i = MAX(seam + 1, 0); (size_t)i < survey->files.count && survey->files.items[i] <= stretch.file;
         i++)
        if (survey->files.items[i] == stretch.file && stretch.later_count++ == 0)
            stretch.later = &survey->seams.items[i];
    return stretch;
}

int survey_next_stretch(const Survey *survey, const Plan *plan, const FileStretch *stretch) {
    return stretch->met == NONE
               ? NONE
               : (int)plan->files.count + (int)(stretch->later - survey->seams.items) + stretch->met;
}

void survey_free(Survey *survey) {
    VECTOR_FREE(survey->files);
    VECTOR_FREE(survey->seams);
}
