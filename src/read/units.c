#include "read/units.h"

#include "batch/calls.h"

Reader *input_file_open(const InputFile *file, const ReadOptions *options, Error *error) {
    ReadOptions own = *options;
    own.copy = file->copy;
    return reader_open(file->path, file->size, &own, error);
}

static bool go_to_unit(UnitReader *reader, const Unit *unit, InputFile file, Error *error) {
    if (reader->reader == NULL || reader->last.file != unit->file ||
        position_compare(reader->last.start, unit->start) >= 0) {
        unit_reader_close(reader);
        file.path = arena_str(&reader->names, str_from(file.path)).data;
        file.copy = file.copy != NULL ? arena_str(&reader->names, str_from(file.copy)).data : NULL;
        reader->reader = input_file_open(&file, reader->options, error);
    }
    reader->last = *unit;
    if (reader->reader == NULL) {
        error->status = STATUS_FAILED;
        return FAIL_WITHIN(error, "an input vanished or changed during the run, so run the command again: ");
    }
    reader_seek(reader->reader, unit->start);
    return true;
}

bool unit_read(UnitReader *reader, const UnitCard *card, Batch *batch, Error *error) {
    const Unit *unit = &card->unit;
    if (!go_to_unit(reader, unit, card->file, error))
        return false;
    const uint64_t origin = str_hash(STR_OF(unit->start), str_hash(str_from(card->file.path), 0));
    uint64_t content = 0;
    batch_clear(batch);
    for (int row = 0; row < unit->turns && reader_next(reader->reader, batch); row++) {
        const RowMark mark = reader_mark(reader->reader);
        content = str_hash(STR_OF(mark.hash), content);
        batch_set_integer(batch, COLUMN_FILE, row, unit->file);
        batch_set_integer(batch, COLUMN_PLACE, row, ((int64_t)card->number << UNIT_PLACE_BITS) + row);
        if (reader->options->confidential && mark.call_key != 0)
            batch_set_integer(batch, COLUMN_ORIGIN, row, (int64_t)(origin + (uint64_t)row));
    }
    batch_dissolve_calls(batch, reader->dissolved);
    return (batch->rows == unit->turns && content == unit->content) ||
           FAIL(error, "%s was rewritten or became unreadable during the run; run the command again",
                card->file.path);
}

void unit_reader_close(UnitReader *reader) {
    reader_close(reader->reader);
    reader->reader = NULL;
    arena_free(&reader->names);
}
