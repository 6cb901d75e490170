/* The reader that the variant names, or whichever is detected. The parts are the file, and those beside it.
 */
#include "base/json.h"
#include "base/utf8.h"
#include "batch/carried.h"
#include "fuzz.h"
#include "read/reader.h"

static bool is_valid(Str text) {
    return utf8_valid_prefix(text) == text.size;
}

/* Takes the batch's one row out of it. */
static uint64_t check_row(Batch *row) {
    batch_print_fields(row);
    const Str columns = batch_text(row, COLUMN_CARRIED, 0);
    const Str parts[] = {batch_text(row, COLUMN_TEXT, 0), batch_text(row, COLUMN_ID, 0), columns,
                         batch_text(row, COLUMN_FAULT, 0), batch_intent(row, SET_GOLD, 0)};
    uint64_t hash = (uint64_t)batch_integer(row, COLUMN_LINE, 0);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        REQUIRE(is_valid(parts[i]));
        hash = str_hash(parts[i], hash);
    }
    for (int i = 0, end = 0; i < batch_span_count(row, SET_GOLD, 0); i++) {
        const Span span = batch_span(row, SET_GOLD, 0, i);
        REQUIRE(is_valid(span.label) && span.label.size > 0);
        REQUIRE(end <= span.start && span.start < span.end && span.end <= utf8_length(parts[0]));
        end = span.end;
    }
    JsonFault fault;
    REQUIRE(columns.size == 0 || json_parse(columns, &row->arena, &fault) != NULL ||
            str_starts_with(fault.message, "nested"));
    batch_free(row);
    return hash;
}

static void read_labelled(const char *path, ReadOptions options) {
    Error error;
    options.labelled = true;
    Reader *reader = reader_open(path, -1, &options, &error);
    for (Batch row = {0}; reader != NULL && reader_next(reader, &row);)
        check_row(&row);
    if (reader != NULL)
        reader_check(reader, &error);
    reader_close(reader);
}

/* One reader skims, one reads every row, and one seeks to every other. */
static void read_units(const char *path, const ReadOptions *options) {
    Error error;
    Reader *readers[3] = {0};
    for (int i = 0; i < 3 && (i == 0 || readers[0] != NULL); i++)
        readers[i] = reader_open(path, -1, options, &error);
    for (int unit = 0; readers[0] != NULL; unit++) {
        const Position start = reader_position(readers[0]);
        const bool more = reader_next(readers[0], NULL);
        const uint64_t hash = reader_mark(readers[0]).hash;
        Batch row = {0};
        REQUIRE(reader_next(readers[1], &row) == more);
        if (!more)
            break;
        REQUIRE(position_compare(start, reader_position(readers[0])) < 0);
        const uint64_t content = check_row(&row);
        if (unit % 2 == 0)
            continue;
        reader_seek(readers[2], start);
        REQUIRE(reader_next(readers[2], &row) && check_row(&row) == content);
        REQUIRE(reader_mark(readers[2]).hash == hash);
    }
    for (int i = 0; i < 3; i++)
        reader_close(readers[i]);
}

void fuzz_one(Str input, const char *variant) {
    const bool has_companions = strcmp(variant, "seq") == 0 || strcmp(variant, "conll") == 0;
    Str condition = STR("speaker!=agent");
    const StrVector where = {&condition, input.size % 8 == 7, 1};
    const ReadOptions options = {.format = *variant != '\0' ? variant : NULL,
                                 .text_column = input.size % 8 == 5 ? "a.text" : NULL,
                                 .where = &where};
    const char *path = fuzz_file("input", has_companions ? fuzz_next_part(&input) : input);
    if (has_companions && input.size > 0) {
        fuzz_file(strcmp(variant, "seq") == 0 ? "seq.out" : "input.intent", fuzz_next_part(&input));
        fuzz_file("label", fuzz_next_part(&input));
    }
    read_labelled(path, options);
    read_units(path, &options);
}
