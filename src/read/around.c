#include "read/around.h"

#include "batch/calls.h"
#include "batch/copy.h"
#include "read/fields.h"

#define SEPARATOR " // "

enum { TURN_BYTES = 2048 }; /* so that a cell stays within what a spreadsheet holds */

/* On one line, and with nothing that would read as a separator. */
static void write_words(Buffer *cell, Str text, bool is_speaker) {
    text.size = utf8_valid_prefix(str_slice(text, 0, MIN(text.size, TURN_BYTES)));
    bool spaced = !is_speaker;
    for (Str word; str_next_word(&text, &word); spaced = true) {
        while (is_speaker && str_ends_with(word, ":"))
            word.size--;
        buffer_append(cell, spaced ? STR(" ") : STR(""));
        buffer_append(cell, str_is(word, "//") ? STR("/ /") : word);
    }
}

void around_write(Buffer *cell, const Batch *batch, Range turns) {
    for (int row = turns.start; row < turns.end; row++) {
        buffer_append(cell, row > turns.start ? STR(SEPARATOR) : STR(""));
        write_words(cell, batch_text(batch, COLUMN_SPEAKER, row), true);
        buffer_push(cell, ':');
        write_words(cell, batch_is_rejected(batch, row) ? STR("") : batch_text(batch, COLUMN_TEXT, row),
                    false);
    }
}

bool around_is_in(const Json *record) {
    return field_find(record, STR("why")) != NULL && field_find(record, STR("before")) != NULL &&
           field_find(record, STR("after")) != NULL;
}

static Str cell_of(const Json *record, const char *name) {
    return str_trim(json_text(field_find(record, str_from(name))));
}

static void append_context(Batch *examples, const Batch *row, Str cell, bool with_speakers) {
    while (cell.size > 0) {
        const Str turn = str_slice(cell, 0, str_search(cell, SEPARATOR));
        const size_t colon = MIN(str_search(turn, ": "), turn.size - str_ends_with(turn, ":"));
        const int added = batch_add_row(examples);
        cell = str_after(cell, MIN(turn.size + strlen(SEPARATOR), cell.size));
        batch_set_name(examples, COLUMN_FILE, added, batch_name(row, COLUMN_FILE, 0));
        batch_set_integer(examples, COLUMN_LINE, added, batch_integer(row, COLUMN_LINE, 0));
        batch_set_text(examples, COLUMN_CALL, added, batch_text(row, COLUMN_CALL, 0));
        batch_set_integer(examples, COLUMN_CALL_KEY, added, batch_integer(row, COLUMN_CALL_KEY, 0));
        batch_set_integer(examples, COLUMN_PLACE, added, added);
        batch_set_integer(examples, COLUMN_CONTEXT, added, true);
        batch_set_text(examples, COLUMN_TEXT, added,
                       str_trim(str_after(turn, colon < turn.size ? colon + 1 : 0)));
        if (with_speakers && colon < turn.size)
            batch_set_text(examples, COLUMN_SPEAKER, added, str_slice(turn, 0, colon));
    }
}

/* Rows of one call each bring their own neighbours, so they must not meet again. */
void around_append_call(Batch *examples, Batch *row, const Json *record, bool with_speakers) {
    const Str name = cell_of(record, "call");
    if (name.size + cell_of(record, "before").size + cell_of(record, "after").size > 0) {
        batch_set_text(row, COLUMN_CALL, 0, name.size > 0 ? name : batch_row_id(row, 0, &row->arena));
        batch_set_integer(row, COLUMN_CALL_KEY, 0, call_key(STR("queue"), examples->rows));
    }
    batch_set_text(row, COLUMN_SPEAKER, 0, with_speakers ? cell_of(record, "speaker") : STR(""));
    append_context(examples, row, cell_of(record, "before"), with_speakers);
    batch_set_integer(row, COLUMN_PLACE, 0, examples->rows);
    batch_append_all(examples, row);
    append_context(examples, row, cell_of(record, "after"), with_speakers);
}
