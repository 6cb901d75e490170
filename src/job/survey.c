#include "job/survey.h"

#include <sys/stat.h>

#include "base/pulse.h"
#include "read/inputs.h"
#include "read/stream.h"

enum { LEAST_STRETCH = 1 << 20, LEAST_UNPACKED = 256 << 10 };

typedef struct {
    int64_t file;
    int64_t stored, unpacked; /* the latter is 0 without a copy */
} FileSizes;

/* A seam is sought between `from` and `to`, and its line is counted from `before`, where the last was sought.
 */
typedef struct {
    int64_t file, before, from, to;
} SeamSearch;

typedef VECTOR(SeamSearch) SeamSearches;

/* Named as a draft, so that the next run removes one that a dead run left. */
static const char *copy_path(Arena *arena, const char *folder, size_t file) {
    return arena_printf(arena, "%s/input-%zu.draft", folder, file).data;
}

static void note_sizes(InputFile *file, FileSizes sizes, const char *folder, Arena *arena) {
    file->size = sizes.stored;
    file->copy = sizes.unpacked > 0 ? copy_path(arena, folder, (size_t)sizes.file) : NULL;
}

/* Returns them by file, on rank 0. */
static FileSizes *measure_files(Plan *plan, const char *folder, const ReadOptions *options, const Par *par) {
    Buffer found = {0};
    for (size_t i = 0; i < plan->own.count; i++, pulse_beat()) {
        InputFile *file = &plan->own.items[i];
        FileSizes sizes = {.file = (int64_t)i * par_size(par) + par_rank(par)};
        struct stat status;
        if (input_stat(file->path, &status) == 0 && S_ISREG(status.st_mode))
            sizes.stored = status.st_size;
        if (sizes.stored >= LEAST_UNPACKED && folder != NULL && !options->confidential)
            sizes.unpacked =
                stream_unpack(file->path, sizes.stored, copy_path(&plan->arena, folder, (size_t)sizes.file));
        note_sizes(file, sizes, folder, &plan->arena);
        buffer_append(&found, STR_OF(sizes));
    }
    par_rest(par);
    par_collect(par, &found);
    FileSizes *all = NEW_ARRAY(FileSizes, plan->files.count);
    FileSizes sizes;
    for (Str rest = buffer_str(&found); STR_NEXT(&rest, sizes);)
        note_sizes(&plan->files.items[sizes.file], all[sizes.file] = sizes, folder, &plan->arena);
    VECTOR_FREE(found);
    return all;
}

static int64_t text_size(FileSizes sizes) {
    return sizes.unpacked > 0 ? sizes.unpacked : sizes.stored;
}

/* There are at most as many searches as ranks. */
static SeamSearches divide_files(Survey *survey, Plan *plan, const FileSizes *sizes, const Par *par) {
    const size_t count = plan->files.count;
    Buffer bytes = {0};
    int64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += text_size(sizes[i]);
    const int64_t target = MAX(total / par_size(par), LEAST_STRETCH);
    for (size_t i = 0; i < count; i++) {
        const int64_t parts = MAX((text_size(sizes[i]) + target / 2) / target, 1);
        const int64_t step = text_size(sizes[i]) / parts;
        for (int64_t part = 1; part < parts; part++) {
            const SeamSearch search = {(int64_t)i, (part - 1) * step, part * step, (part + 1) * step};
            buffer_append(&bytes, STR_OF(search));
            file_card_put(&bytes, &plan->files.items[i]);
        }
    }
    par_broadcast(par, &bytes);
    SeamSearches searches = {0};
    SeamSearch search;
    for (Str rest = arena_keep(&plan->arena, &bytes); STR_NEXT(&rest, search);) {
        VECTOR_PUSH(searches, search);
        VECTOR_PUSH(survey->files, (int)search.file);
        VECTOR_PUSH(survey->inputs, file_card_take(&rest));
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
static void find_seams(Survey *survey, const SeamSearches *searches, const ReadOptions *options,
                       const Par *par) {
    const size_t count = searches->count;
    const size_t mine = (size_t)par_rank(par);
    const InputFile *file = mine < count ? &survey->inputs.items[mine] : NULL;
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
    SeamSearches searches = divide_files(survey, plan, sizes, par);
    if (searches.count > 0)
        find_seams(survey, &searches, options, par);
    VECTOR_FREE(searches);
    free(sizes);
}

FileStretch survey_stretch(const Survey *survey, const Plan *plan, int number) {
    const int seam = number - plan->file_count;
    FileStretch stretch = {seam < 0 ? number : survey->files.items[seam], number, .met = NONE};
    if (seam >= 0)
        stretch.start = survey->seams.items[seam];
    for (int i = MAX(seam + 1, 0); (size_t)i < survey->files.count && survey->files.items[i] <= stretch.file;
         i++)
        if (survey->files.items[i] == stretch.file && stretch.later_count++ == 0)
            stretch.later = &survey->seams.items[i];
    return stretch;
}

InputFile *survey_input(Survey *survey, Plan *plan, int number, const Par *par) {
    return number < plan->file_count ? &plan->own.items[number / par_size(par)]
                                     : &survey->inputs.items[number - plan->file_count];
}

int survey_next_stretch(const Survey *survey, const Plan *plan, const FileStretch *stretch) {
    return stretch->met == NONE
               ? NONE
               : plan->file_count + (int)(stretch->later - survey->seams.items) + stretch->met;
}

void survey_free(Survey *survey) {
    VECTOR_FREE(survey->files);
    VECTOR_FREE(survey->inputs);
    VECTOR_FREE(survey->seams);
}
