#include "base/sorter.h"

enum { RUN_LENGTH = 1 << 17, LEAST_WINDOW = 16 };

/* While merging, each run has a window of `records`. */
struct SorterRun {
    SortRecord *window;
    size_t room, next, end; /* of the window */
    int64_t first, left;    /* the records still in the spill */
};

static int compare_records(const void *a, const void *b) {
    const SortRecord *first = a;
    const SortRecord *second = b;
    return first->key != second->key ? COMPARE(first->key, second->key)
                                     : COMPARE(first->place, second->place);
}

static size_t run_length(const Sorter *sorter) {
    return sorter->run_length > 0 ? sorter->run_length : RUN_LENGTH;
}

static void spill_run(Sorter *sorter) {
    const size_t count = sorter->records.count;
    VECTOR_SORT(sorter->records, compare_records);
    VECTOR_PUSH(sorter->runs, (SorterRun){.first = sorter->count - (int64_t)count, .left = (int64_t)count});
    const Str bytes = {(const char *)sorter->records.items, count * sizeof(SortRecord)};
    sorter->failed = sorter->failed || !spill_append(&sorter->spill, bytes, &sorter->error);
    sorter->records.count = 0;
}

void sorter_add(Sorter *sorter, SortRecord record) {
    if (sorter->records.count == run_length(sorter))
        spill_run(sorter);
    VECTOR_PUSH(sorter->records, record);
    sorter->count++;
}

static void fill_window(Sorter *sorter, SorterRun *run) {
    run->next = 0;
    run->end = (size_t)MIN((int64_t)run->room, run->left);
    sorter->failed = sorter->failed || !spill_read(&sorter->spill, run->window, run->end * sizeof(SortRecord),
                                                   run->first * (int64_t)sizeof(SortRecord), &sorter->error);
    run->first += (int64_t)run->end;
    run->left -= (int64_t)run->end;
}

static bool comes_before(const SorterRun *a, const SorterRun *b) {
    return compare_records(&a->window[a->next], &b->window[b->next]) < 0;
}

static void sift_down(Sorter *sorter, size_t parent) {
    SorterRun *runs = sorter->runs.items;
    for (size_t child; (child = 2 * parent + 1) < sorter->runs.count; parent = child) {
        child += child + 1 < sorter->runs.count && comes_before(&runs[child + 1], &runs[child]);
        if (!comes_before(&runs[child], &runs[parent]))
            break;
        const SorterRun lower = runs[parent];
        runs[parent] = runs[child];
        runs[child] = lower;
    }
}

static void start_merging(Sorter *sorter) {
    sorter->merging = true;
    if (sorter->runs.count == 0) {
        VECTOR_SORT(sorter->records, compare_records);
        if (sorter->count > 0)
            VECTOR_PUSH(sorter->runs, (SorterRun){sorter->records.items, .end = sorter->records.count});
        return;
    }
    const size_t room = MAX(run_length(sorter) / (sorter->runs.count + 1), LEAST_WINDOW);
    spill_run(sorter);
    VECTOR_ZERO(sorter->records, room * sorter->runs.count);
    for (size_t i = sorter->runs.count; i-- > 0;) {
        sorter->runs.items[i].window = sorter->records.items + i * room;
        sorter->runs.items[i].room = room;
        fill_window(sorter, &sorter->runs.items[i]);
        sift_down(sorter, i);
    }
}

bool sorter_next(Sorter *sorter, SortRecord *record) {
    if (!sorter->merging)
        start_merging(sorter);
    if (sorter->failed || sorter->runs.count == 0)
        return false;
    SorterRun *run = &sorter->runs.items[0];
    *record = run->window[run->next++];
    if (run->next == run->end && run->left > 0)
        fill_window(sorter, run);
    else if (run->next == run->end)
        *run = sorter->runs.items[--sorter->runs.count];
    sift_down(sorter, 0);
    return true;
}

bool sorter_check(const Sorter *sorter, Error *error) {
    if (sorter->failed)
        *error = sorter->error;
    return !sorter->failed;
}

void sorter_free(Sorter *sorter) {
    VECTOR_FREE(sorter->records);
    VECTOR_FREE(sorter->runs);
    spill_free(&sorter->spill);
    *sorter = (Sorter){0};
}
