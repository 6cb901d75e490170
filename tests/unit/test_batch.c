/* The batch, against plain arrays of rows. */
#include "base/json_writer.h"
#include "base/random.h"
#include "batch/carried.h"
#include "batch/copy.h"
#include "batch/labels.h"
#include "test.h"

/* Everything in a row follows from its seed, and many columns are left blank. */
static void add_row(Batch *batch, int seed) {
    Random random = {(uint64_t)seed};
    Arena *arena = &batch->arena;
    const int row = batch_add_row(batch);
    batch_set_integer(batch, COLUMN_LINE, row, seed);
    if (random_below(&random, 2))
        batch_set_text(batch, COLUMN_TEXT, row, arena_printf(arena, "text %d", seed));
    if (random_below(&random, 2))
        batch_set_name(batch, COLUMN_FILE, row, arena_printf(arena, "file %d", seed % 3));
    else
        batch_set_name(batch, COLUMN_FILE, row, STR("file"));
    if (random_below(&random, 3) == 0) {
        JsonMaker fields = json_make(arena, JSON_OBJECT);
        json_add(&fields, STR("n"), json_of_integer(arena, seed));
        batch_set_pointer(batch, COLUMN_FIELDS, row, fields.root);
    }
    Span spans[3];
    for (int i = 0; i < 3; i++)
        spans[i] = (Span){arena_printf(arena, "slot %d", random_below(&random, 5)), i, i + 1, false};
    if (random_below(&random, 3) == 0)
        batch_set_labels(
            batch, SET_PREDICTED, row,
            &(Labels){arena_printf(arena, "intent %d", seed % 7), spans, random_below(&random, 4)});
}

static void describe(Buffer *out, const Batch *batch, int row) {
    Arena arena = {0};
    const Labels labels = batch_labels(batch, SET_PREDICTED, row, &arena);
    const Json *fields = batch_fields(batch, row, &arena);
    out->count = 0;
    buffer_printf(out, "%s %.*s @%.*s", batch_row_place(batch, row, &arena).data,
                  STR_ARGS(batch_text(batch, COLUMN_TEXT, row)), STR_ARGS(labels.intent));
    for (int i = 0; i < labels.span_count; i++)
        buffer_printf(out, " %s %d-%d", labels.spans[i].label.data, labels.spans[i].start,
                      labels.spans[i].end);
    if (fields != NULL)
        json_write(out, fields);
    arena_free(&arena);
}

static void check_rows(const Batch *batch, const IntVector *seeds) {
    Buffer actual = {0};
    Buffer expected = {0};
    REQUIRE((size_t)batch->rows == seeds->count);
    for (int row = 0; row < batch->rows; row++) {
        Batch alone = {0};
        add_row(&alone, seeds->items[row]);
        describe(&actual, batch, row);
        describe(&expected, &alone, 0);
        CHECK_TEXT(buffer_str(&actual), buffer_terminated(&expected));
        batch_free(&alone);
    }
    VECTOR_FREE(actual);
    VECTOR_FREE(expected);
}

TEST(batch, rows_survive_any_copying) {
    for (int round = 0; round < 200; round++) {
        Random random = {(uint64_t)round};
        Batch whole = {0};
        IntVector seeds = {0};
        batch_legend(&whole);
        for (int part = 0; part < 4; part++) {
            const bool packed = random_below(&random, 2);
            Batch source = {.legend = packed ? whole.legend : NULL};
            Buffer bytes = {0};
            for (int count = random_below(&random, 6); count > 0; count--) {
                VECTOR_PUSH(seeds, random_below(&random, 1000));
                add_row(&source, VECTOR_LAST(seeds));
            }
            batch_pack(packed ? &source : &(Batch){0}, &bytes);
            Str rest = buffer_str(&bytes);
            batch_unpack(&whole, &rest);
            CHECK_EQUAL(rest.size, 0);
            batch_append(&whole, &source, (Range){0, packed ? 0 : source.rows});
            batch_free(&source);
            VECTOR_FREE(bytes);
        }
        check_rows(&whole, &seeds);

        IntVector order = {0};
        IntVector shuffled = {0};
        for (int row = 0; row < whole.rows; row++)
            VECTOR_PUSH(order, row);
        random_shuffle(&random, order.items, whole.rows);
        for (size_t i = 0; i < order.count; i++)
            VECTOR_PUSH(shuffled, seeds.items[order.items[i]]);
        batch_gather(&whole, &order);
        check_rows(&whole, &shuffled);
        batch_scatter(&whole, &order);
        check_rows(&whole, &seeds);
        batch_free(&whole);
        VECTOR_FREE(seeds);
        VECTOR_FREE(order);
        VECTOR_FREE(shuffled);
    }
}

TEST(batch, json_keeps_its_released_escapes) {
    Buffer out = {0};
    JsonWriter json = {&out, .for_html = true, .text_limit = 10};
    json_put_text(&json, NULL, STR("\r\n\b\f\x1b\"\\<\xff/é and more"));
    CHECK_TEXT(buffer_str(&out), "\"\\u000d\\n\\u0008\\u000c\\u001b\\\"\\\\\\u003c\xEF\xBF\xBD/…\"");
    VECTOR_FREE(out);
}
