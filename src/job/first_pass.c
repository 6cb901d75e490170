#include "job/first_pass.h"

#include "read/notes.h"

/* What a rank reports of a stretch. Its units, its error text and its notes follow. */
typedef struct {
    int64_t stretch, next, has_turns, has_calls, can_jump, size, units, error_bytes, note_bytes;
} StretchReport;

static int count_stretches(const Plan *plan, const Survey *survey) {
    return plan->file_count + (int)survey->seams.count;
}

static bool cut_share(FirstPass *pass, Plan *plan, Survey *survey, const ReadOptions *options, const Par *par,
                      Buffer *reports, Error *error) {
    Units units = {0};
    Buffer notes = {0};
    bool ok = true;
    for (int number = par_rank(par); ok && number < count_stretches(plan, survey); number += par_size(par)) {
        FileStretch stretch = survey_stretch(survey, plan, number);
        InputFile *file = survey_input(survey, plan, number, par);
        if (number != stretch.file && stretch.start.at.offset == 0)
            continue;
        units.count = notes.count = 0;
        const int64_t pieces = pass->pieces.count;
        const bool whole = units_cut(file, &stretch, options, &units, &pass->pieces, &notes, error);
        ok = whole || error->status == STATUS_PARTIAL;
        const StretchReport report = {number,
                                      whole ? survey_next_stretch(survey, plan, &stretch) : NONE,
                                      file->has_turns,
                                      pass->pieces.count > pieces,
                                      file->can_jump,
                                      file->size,
                                      (int64_t)units.count,
                                      whole ? 0 : (int64_t)strlen(error->message),
                                      (int64_t)notes.count};
        buffer_append(reports, STR_OF(report));
        buffer_append_bytes(reports, units.items, units.count * sizeof(Unit));
        buffer_append_bytes(reports, error->message, (size_t)report.error_bytes);
        buffer_append(reports, buffer_str(&notes));
    }
    VECTOR_FREE(units);
    VECTOR_FREE(notes);
    return ok;
}

/* By stretch. */
static const char **index_reports(Str reports, size_t count) {
    const char **starts = NEW_ARRAY(const char *, count);
    while (reports.size > 0) {
        StretchReport report;
        memcpy(&report, reports.data, sizeof report);
        starts[report.stretch] = reports.data;
        reports = str_after(reports, sizeof report + (size_t)report.units * sizeof(Unit) +
                                         (size_t)(report.error_bytes + report.note_bytes));
    }
    return starts;
}

/* Follows a file from its first stretch. One where --where chose nothing says so, though only the file
 * matters. */
static void join_stretches(int *first_units, Plan *plan, int number, const char *const *reports,
                           Buffer *notes) {
    InputFile *file = &plan->files.items[number];
    Str idle_notes = {0};
    bool has_rows = false;
    for (StretchReport report = {.next = number}; report.next != NONE;) {
        const char *bytes = reports[report.next];
        memcpy(&report, bytes, sizeof report);
        const size_t first = plan->units.count;
        const char *texts = bytes + sizeof report + (size_t)report.units * sizeof(Unit);
        const Str own_notes = {texts + report.error_bytes, (size_t)report.note_bytes};
        int64_t rows = 0;
        first_units[report.stretch] = (int)first;
        VECTOR_APPEND(plan->units, bytes + sizeof report, report.units);
        for (size_t i = first; i < plan->units.count; i++)
            rows += plan->units.items[i].rows;
        plan->has_turns |= report.has_turns && report.units > 0;
        plan->has_calls |= report.has_calls != 0;
        file->size = report.size;
        file->can_jump = report.can_jump;
        file->error = arena_str(&plan->arena, (Str){texts, (size_t)report.error_bytes});
        has_rows |= rows > 0;
        if (rows > 0)
            notes_merge(notes, own_notes);
        else
            idle_notes = own_notes;
    }
    if (!has_rows)
        notes_merge(notes, idle_notes);
}

/* On rank 0. Deals each stretch's first unit to its rank. */
static void merge_reports(Plan *plan, Str reports, int stretches, Buffer *bags, int ranks) {
    const char **starts = index_reports(reports, (size_t)stretches);
    int *first_units = NEW_ARRAY(int, stretches);
    NoteLog log = {0};
    Buffer notes = {0};
    for (int stretch = 0; stretch < stretches; stretch++)
        first_units[stretch] = NONE;
    for (int file = 0; file < plan->file_count; file++, notes.count = 0) {
        join_stretches(first_units, plan, file, starts, &notes);
        notes_log(&log, buffer_str(&notes));
    }
    notes_end(&log);
    for (int stretch = 0; stretch < stretches; stretch++)
        buffer_append(&bags[stretch % ranks], STR_OF(first_units[stretch]));
    free(first_units);
    VECTOR_FREE(notes);
    free((void *)starts);
}

static void settle_units(FirstPass *pass, Plan *plan, const Survey *survey, Buffer *reports, const Par *par) {
    Buffer *bags = par_bags(par);
    par_collect(par, reports);
    if (par_rank(par) == 0)
        merge_reports(plan, buffer_str(reports), count_stretches(plan, survey), bags, par_size(par));
    par_exchange(par, bags, reports);
    VECTOR_APPEND(pass->first_units, reports->items, reports->count / sizeof(int));
    int64_t facts[] = {(int64_t)plan->units.count, plan->has_turns, plan->has_calls};
    par_sum(par, facts, COUNT_OF(facts));
    plan->unit_count = (int)facts[0];
    plan->has_turns = facts[1] != 0;
    plan->has_calls = facts[2] != 0;
}

bool first_pass_run(FirstPass *pass, Plan *plan, Survey *survey, const ReadOptions *options, const Par *par,
                    Error *error) {
    Buffer mine = {0};
    const bool is_cut = cut_share(pass, plan, survey, options, par, &mine, error);
    par_rest(par);
    const bool ok = par_agree(par, is_cut, error);
    if (ok)
        settle_units(pass, plan, survey, &mine, par);
    VECTOR_FREE(mine);
    return ok;
}

void first_pass_free(FirstPass *pass) {
    sorter_free(&pass->pieces);
    VECTOR_FREE(pass->first_units);
}
