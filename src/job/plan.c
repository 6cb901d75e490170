#include "job/plan.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/pulse.h"
#include "read/inputs.h"

void file_card_put(Buffer *bytes, const InputFile *file) {
    buffer_append(bytes, STR_OF(file->size));
    buffer_append(bytes, str_from(file->path));
    buffer_push(bytes, '\0');
    buffer_append(bytes, str_from(file->copy));
    buffer_push(bytes, '\0');
}

static const char *take_name(Str *bytes) {
    const Str name = str_from(bytes->data);
    *bytes = str_after(*bytes, name.size + 1);
    return name.data;
}

InputFile file_card_take(Str *bytes) {
    InputFile file = {0};
    STR_NEXT(bytes, file.size);
    file.path = take_name(bytes);
    file.copy = take_name(bytes);
    file.copy = *file.copy != '\0' ? file.copy : NULL;
    return file;
}

void unit_card_put(Buffer *bytes, const Plan *plan, int number) {
    const Unit *unit = &plan->units.items[number];
    buffer_append(bytes, STR_OF(number));
    buffer_append(bytes, STR_OF(*unit));
    file_card_put(bytes, &plan->files.items[unit->file]);
}

bool unit_card_take(Str *bytes, UnitCard *card) {
    if (!STR_NEXT(bytes, card->number) || !STR_NEXT(bytes, card->unit))
        return false;
    card->file = file_card_take(bytes);
    return true;
}

void plan_warn_of_unread(const Plan *plan) {
    for (size_t i = 0; i < plan->files.count; i++)
        if (plan->files.items[i].error.size > 0)
            log_warning("%s", plan->files.items[i].error.data);
}

typedef struct {
    int64_t file, bytes;
} FileGrowth;

static int compare_growths(const void *a, const void *b) {
    return COMPARE(((const FileGrowth *)a)->file, ((const FileGrowth *)b)->file);
}

void plan_warn_of_growth(const Plan *plan, const Par *par) {
    enum { SHOWN = 5 };
    Buffer growths = {0};
    for (size_t i = 0; i < plan->own.count; i++, pulse_beat()) {
        const InputFile *file = &plan->own.items[i];
        struct stat status;
        if (input_stat(file->path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > file->size) {
            const FileGrowth growth = {(int64_t)i * par_size(par) + par_rank(par),
                                       status.st_size - file->size};
            buffer_append(&growths, STR_OF(growth));
        }
    }
    par_collect(par, &growths);
    memory_sort(growths.items, growths.count / sizeof(FileGrowth), sizeof(FileGrowth), compare_growths);
    int count = 0;
    FileGrowth growth;
    for (Str rest = buffer_str(&growths); STR_NEXT(&rest, growth);)
        if (plan->files.items[growth.file].error.size == 0 && ++count <= SHOWN)
            log_warning("%s grew by %" PRId64 " bytes during the run; the next run will label those",
                        plan->files.items[growth.file].path, growth.bytes);
    if (count > SHOWN)
        log_warning("%d more inputs grew during the run", count - SHOWN);
    VECTOR_FREE(growths);
}

void plan_free(Plan *plan) {
    VECTOR_FREE(plan->files);
    VECTOR_FREE(plan->units);
    VECTOR_FREE(plan->own);
    dict_free(&plan->dissolved);
    arena_free(&plan->arena);
}
