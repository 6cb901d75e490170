#include "base/random.h"
#include "base/sorter.h"
#include "test.h"

static void check_sorting(int count, size_t run_length) {
    Sorter sorter = {.run_length = run_length};
    Random random = {(uint64_t)count};
    for (int i = 0; i < count; i++) {
        const uint64_t key = (uint64_t)random_below(&random, count / 3 + 1);
        sorter_add(&sorter, (SortRecord){key, count - i, {key * (uint64_t)(count - i)}});
    }
    int taken = 0;
    bool sound = true;
    for (SortRecord record, last = {0}; sorter_next(&sorter, &record); last = record, taken++)
        sound &= (record.key > last.key || (record.key == last.key && record.place > last.place)) &&
                 record.load[0] == record.key * (uint64_t)record.place;
    Error error;
    CHECK_THAT(sound && taken == count && sorter_check(&sorter, &error), "%d records in runs of %zu", count,
               run_length);
    CHECK(sorter.records.capacity <= 2 * MAX(run_length, 16 * ((size_t)count / run_length + 1)));
    sorter_free(&sorter);
}

TEST(sorter, orders_any_number_of_runs) {
    for (int count = 0; count < 70; count++)
        check_sorting(count, 16);
    check_sorting(60000, 1000); /* past what a spill keeps in memory */
}

TEST(sorter, a_spill_reads_across_its_file_and_its_tail) {
    enum { COUNT = 300000 };
    Spill spill = {0};
    Error error;
    bool sound = true;
    for (int i = 0; i < COUNT; i++)
        sound &= spill_append(&spill, STR_OF(i), &error);
    int *values = NEW_ARRAY(int, COUNT);
    sound &= spill_read(&spill, values + 1, (COUNT - 1) * sizeof(int), sizeof(int), &error);
    for (int i = 0; i < COUNT; i++)
        sound &= values[i] == i;
    CHECK(sound && spill.has_file && spill.tail.count > 0);
    free(values);
    spill_free(&spill);
}
