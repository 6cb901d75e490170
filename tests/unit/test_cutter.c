#include "base/random.h"
#include "read/cutter.h"
#include "test.h"

static const char *write_calls(int rows) {
    Buffer text = {0};
    Random random = {1};
    buffer_append(&text, STR("call_id,text\n"));
    for (int i = 0, call = 0; i < rows; i++, call += random_below(&random, 9) == 0)
        buffer_printf(&text, "c%d,%s\n", call, random_below(&random, 5) == 0 ? "\"two\nlines\"" : "yes");
    const char *path = test_file("seams.csv", buffer_str(&text));
    VECTOR_FREE(text);
    return path;
}

static void cut(InputFile *file, FileStretch *stretch, const ReadOptions *options, Units *units) {
    Sorter pieces = {0};
    Buffer notes = {0};
    Error error = {0};
    CHECK_THAT(units_cut(file, stretch, options, units, &pieces, &notes, &error), "%s", error.message);
    sorter_free(&pieces);
    VECTOR_FREE(notes);
}

static Seam seam_after(const InputFile *file, int64_t offset, const ReadOptions *options) {
    Error error;
    Reader *reader = input_file_open(file, options, &error);
    CHECK(reader_can_share(reader));
    reader_skip_lines(reader, offset);
    const Seam seam = seam_find(reader, file->size, options);
    reader_close(reader);
    return seam;
}

static bool same_units(const Units *a, const Units *b) {
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = a->items[i].hash == b->items[i].hash && a->items[i].rows == b->items[i].rows &&
               position_compare(a->items[i].start, b->items[i].start) == 0;
    return same;
}

TEST(cutter, a_pass_from_any_byte_falls_into_step) {
    InputFile file = {.path = write_calls(40000)};
    Random random = {2};
    for (int trial = 0; trial < 8; trial++) {
        const ReadOptions options = {.whole_calls = true, .confidential = trial % 2 != 0};
        Units whole = {0};
        Units joined = {0};
        cut(&file, &(FileStretch){0}, &options, &whole);
        const Seam seam = seam_after(&file, random_below(&random, (int)file.size / 2), &options);
        FileStretch first = {.later = &seam, .later_count = 1};
        cut(&file, &first, &options, &joined);
        CHECK(file.can_jump && first.met == 0 && joined.count < whole.count);
        cut(&file, &(FileStretch){.start = seam}, &options, &joined);
        CHECK(same_units(&whole, &joined));
        VECTOR_FREE(whole);
        VECTOR_FREE(joined);
    }
}
