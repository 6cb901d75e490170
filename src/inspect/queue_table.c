#include "inspect/queue_table.h"

#include "base/json_writer.h"
#include "base/utf8.h"
#include "batch/labels.h"
#include "read/around.h"
#include "write/cell.h"

enum { TURNS_BEFORE = 4, TURNS_AFTER = 2, TURNS_AT_MOST = 8 }; /* that the sheet shows of a row's call */

static bool has_any(Str text, const char *characters) {
    for (size_t i = 0; i < text.size; i++)
        if (strchr(characters, text.data[i]) != NULL)
            return true;
    return false;
}

static void write_offsets(Buffer *cell, const Labels *labels) {
    JsonWriter json = {.out = cell};
    json_open(&json, NULL, JSON_ARRAY);
    for (const Span *span = labels->spans; span < labels->spans + labels->span_count; span++) {
        json_open(&json, NULL, JSON_ARRAY);
        json_put_integer(&json, NULL, span->start);
        json_put_integer(&json, NULL, span->end);
        json_put_text(&json, NULL, span->label);
        json_close(&json);
    }
    json_close(&json);
}

static void write_markup(Buffer *cell, Str text, const Labels *labels) {
    int done = 0;
    for (int i = 0; i < labels->span_count; done = labels->spans[i++].end) {
        const Span *span = &labels->spans[i];
        buffer_printf(cell, "%.*s[%.*s](%.*s)", STR_ARGS(utf8_slice(text, done, span->start)),
                      STR_ARGS(utf8_slice(text, span->start, span->end)), STR_ARGS(span->label));
    }
    buffer_append(cell, str_after(text, utf8_skip(text, 0, done)));
}

/* Markup is easier to correct, but offsets are needed where it would not read back the same. */
static void write_slots(Buffer *cell, Str text, const Labels *labels) {
    bool marked_up = !has_any(text, "[]{");
    for (int i = 0; i < labels->span_count; i++)
        marked_up &= !has_any(labels->spans[i].label, "\"'()[]{}: \t");
    if (labels->span_count > 0 && marked_up)
        write_markup(cell, text, labels);
    else if (labels->span_count > 0)
        write_offsets(cell, labels);
}

/* The farthest turn to show in that direction: the wanted number, or more to reach another speaker. */
static int reach_from(const Batch *calls, int row, int step, int wanted) {
    const Range call = batch_call(calls, row);
    bool heard_other = false;
    int last = row;
    for (int taken = 0; taken < (heard_other ? wanted : TURNS_AT_MOST) && last + step >= call.start &&
                        last + step < call.end;
         taken++) {
        last += step;
        const Str speaker = batch_text(calls, COLUMN_SPEAKER, last);
        heard_other |= speaker.size == 0 || !str_equal(speaker, batch_text(calls, COLUMN_SPEAKER, row));
    }
    return heard_other ? last : row + step * MIN(wanted, abs(last - row));
}

static void write_call(Buffer *csv, const Batch *calls, int row) {
    const Range sides[] = {{reach_from(calls, row, -1, TURNS_BEFORE), row},
                           {row + 1, reach_from(calls, row, 1, TURNS_AFTER) + 1}};
    Buffer cell = {0};
    cell_write(csv, batch_text(calls, COLUMN_CALL, row), ',');
    cell_write(csv, batch_text(calls, COLUMN_SPEAKER, row), ',');
    for (size_t side = 0; side < COUNT_OF(sides); side++, cell.count = 0) {
        around_write(&cell, calls, sides[side]);
        cell_write(csv, buffer_str(&cell), side == 0 ? ',' : '\n');
    }
    VECTOR_FREE(cell);
}

static bool has_calls(const QueueTable *table) {
    return table->calls->columns[COLUMN_CALL_KEY].rows > 0;
}

void queue_table_start(const QueueTable *table) {
    buffer_printf(table->csv, "\xEF\xBB\xBFid,text,intent,%sconfidence,alternative,why%s\r\n",
                  table->has_slots ? "slots," : "", has_calls(table) ? ",call,speaker,before,after" : "");
}

void queue_table_add(const QueueTable *table, int row, Str alternative, const char *why) {
    Buffer *csv = table->csv;
    const Str text = batch_text(table->calls, COLUMN_TEXT, row);
    const Labels labels = batch_labels(table->calls, SET_PREDICTED, row, table->arena);
    Buffer cell = {0};
    utf8_repair(&cell, batch_row_id(table->calls, row, table->arena));
    cell_write(csv, buffer_str(&cell), ',');
    cell_write(csv, text, ',');
    cell_write(csv, labels.intent, ',');
    if (table->has_slots) {
        cell.count = 0;
        write_slots(&cell, text, &labels);
        cell_write(csv, buffer_str(&cell), ',');
    }
    buffer_printf(csv, "%.3f,", batch_real(table->calls, COLUMN_CONFIDENCE, row));
    cell_write(csv, alternative, ',');
    cell_write(csv, str_from(why), has_calls(table) ? ',' : '\n');
    if (has_calls(table))
        write_call(csv, table->calls, row);
    VECTOR_FREE(cell);
}
