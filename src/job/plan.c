#include "job/plan.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/pulse.h"
#include "read/inputs.h"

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
