/* A reader's rows: the next one, its hash, and going to a position. */
#include "base/utf8.h"
#include "read/reader.h"
#include "read/record.h"
#include "read/spans.h"
#include "read/turn.h"
#include "read/where.h"

static bool has_waiting_record(const Reader *reader) {
    return (size_t)reader->place.row < reader->records.count;
}

static bool load_document(Reader *reader) {
    reader->place = reader_position(reader);
    reader->records.count = 0;
    reader->document_repaired = false;
    arena_reset(&reader->document);
    return !reader->failed && reader->format->load(reader);
}

static void append_count(Buffer *text, int64_t count) {
    if (count >= 10)
        append_count(text, count / 10);
    buffer_push(text, (char)('0' + count % 10));
}

/* FILE:LINE#NUMBER. printf took a tenth of the time of reading a row. */
static Str name_row(Reader *reader, int64_t number) {
    Buffer *name = &reader->scratch;
    name->count = 0;
    buffer_append(name, str_from(reader->path));
    buffer_push(name, ':');
    append_count(name, reader->first_line);
    buffer_push(name, '#');
    append_count(name, number);
    return reader_repair_aside(reader, arena_str(&reader->arena, buffer_str(name)));
}

/* Rows that share a line, as in minified JSON, would share the id made of file and line. */
static bool next_of_document(Reader *reader) {
    Position *place = &reader->place;
    while (!has_waiting_record(reader))
        if (!load_document(reader))
            return false;
    reader_start_row(reader);
    record_take(reader, &reader->records.items[place->row++]);
    reader->repaired =
        reader->document_repaired && str_search(reader->text, "\xEF\xBF\xBD") < reader->text.size;
    place->on_line = reader->first_line == place->last_line ? place->on_line + 1 : 1;
    place->last_line = reader->first_line;
    if (place->on_line > 1 && reader->id.size == 0)
        reader->id = name_row(reader, place->on_line);
    return true;
}

static bool next_wanted(Reader *reader) {
    do {
        reader_start_row(reader);
        if (reader->format->load != NULL ? !next_of_document(reader)
                                         : reader->failed || !reader->format->next(reader))
            return false;
    } while (reader->left_out);
    return true;
}

static void limit_size(Reader *reader) {
    if (reader->text.size <= ROW_LIMIT)
        return;
    reader_reject(reader, "the text is longer than 1 MiB, so only its start is kept; split it");
    reader->text.size = utf8_valid_prefix(str_slice(reader->text, 0, KEPT_OF_LONG_ROW));
}

/* Several times as quick as printing it, and about as long. */
static void append_shape(Buffer *bytes, const Json *value) {
    const uint32_t head = (uint32_t)(value->key.size << 20 ^ value->text.size << 3) | value->kind;
    buffer_append(bytes, STR_OF(head));
    buffer_append(bytes, value->key);
    buffer_append(bytes, value->text);
    for (const Json *child = value->child; child != NULL; child = child->next)
        append_shape(bytes, child);
    buffer_push(bytes, '\0');
}

/* Lines count from the place before the row, so that the hash holds wherever the row comes to lie. */
static void hash_row(Reader *reader, int64_t line_before) {
    const TurnFacts *turn = &reader->turn;
    const int64_t numbers[] = {reader->first_line - line_before, reader_position(reader).line - line_before,
                               reader->repaired, turn->context, reader->in_milliseconds};
    reader->scratch.count = 0;
    if (reader->carried != NULL)
        append_shape(&reader->scratch, reader->carried);
    const Str parts[] = {STR_OF(numbers), reader->text, reader->id,    buffer_str(&reader->scratch),
                         reader->fault,   turn->call,   turn->speaker, STR_OF(turn->order)};
    reader->row_hash = reader->row_bytes = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        reader->row_hash = str_hash(parts[i], reader->row_hash + parts[i].size);
        reader->row_bytes += parts[i].size;
    }
}

static void append_row(const Reader *reader, Batch *batch) {
    const int row = batch_add_row(batch);
    batch_set_integer(batch, COLUMN_LINE, row, reader->first_line);
    batch_set_integer(batch, COLUMN_REPAIRED, row, reader->repaired);
    batch_set_text(batch, COLUMN_TEXT, row, reader->text);
    batch_set_text(batch, COLUMN_ID, row, reader->id);
    batch_set_text(batch, COLUMN_FAULT, row, reader->fault);
    if (reader->carried != NULL && !reader->options.bare)
        batch_set_pointer(batch, COLUMN_FIELDS, row, json_copy(&batch->arena, reader->carried, NULL));
    turn_store(&reader->turn, batch, row);
    if (!reader->options.labelled || reader->fault.size > 0 || reader->turn.context)
        return;
    batch_set_labels(batch, SET_GOLD, row,
                     &(Labels){reader->intent, reader->spans.items, (int)reader->spans.count});
    batch_set_integer(batch, COLUMN_SLOTS_KNOWN, row, reader->slots_known);
}

static bool parse_row(Reader *reader) {
    if (!next_wanted(reader))
        return false;
    limit_size(reader);
    if (reader->options.labelled && reader->fault.size == 0 && !reader->turn.context)
        spans_finish(reader);
    reader->met_markup |= reader->marked_up;
    return true;
}

bool reader_next(Reader *reader, Batch *batch) {
    const Position before = reader_position(reader);
    reader->skimming = batch == NULL && reader->skims;
    if (!(reader->skimming ? next_wanted(reader) : parse_row(reader)))
        return false;
    if (reader->skims) {
        reader->row_hash = source_take_hash(reader->source);
        reader->row_bytes = (size_t)(source_offset(reader->source) - before.offset);
    } else {
        hash_row(reader, before.line);
    }
    if (batch != NULL)
        append_row(reader, batch);
    return true;
}

Position reader_position(const Reader *reader) {
    if (has_waiting_record(reader))
        return reader->place;
    return (Position){source_offset(reader->source), reader->line, 0, reader->place.last_line,
                      reader->place.on_line};
}

void reader_seek(Reader *reader, Position position) {
    const bool is_loaded = has_waiting_record(reader) && reader->place.offset == position.offset &&
                           reader->place.line == position.line;
    if (!is_loaded) {
        source_seek(reader->source, position.offset);
        reader->line = position.line;
        reader->records.count = 0;
    }
    if (!is_loaded && position.row > 0)
        load_document(reader);
    reader->place = position;
    source_take_hash(reader->source);
}

bool reader_can_jump(const Reader *reader) {
    return reader->format->is_lined && source_can_jump(reader->source);
}

bool reader_can_share(Reader *reader) {
    return reader_can_jump(reader) && parse_row(reader) && reader->fault.size == 0 &&
           where_missing_column(reader).size == 0;
}

void reader_skip_lines(Reader *reader, int64_t offset) {
    Source *source = reader->source;
    reader->records.count = 0;
    for (bool is_past = false; !is_past && source_peek(source, 1).size > 0;) {
        const Str unread = source_peek(source, 1);
        const size_t before = (size_t)MIN(MAX(offset - source_offset(source), 0), (int64_t)unread.size);
        const size_t end = before + str_find(str_after(unread, before), '\n');
        is_past = end < unread.size;
        reader->line += (int64_t)str_count(str_slice(unread, 0, before), '\n') + is_past;
        source_consume(source, end + is_past);
    }
    source_take_hash(source);
}

RowMark reader_mark(const Reader *reader) {
    return (RowMark){str_hash(STR_OF(reader->row_hash), reader->layout), reader->turn.key,
                     (int64_t)reader->row_bytes, reader->turn.context,
                     reader->starts_group && reader->place.row == 1};
}

bool reader_has_turns(const Reader *reader) {
    return reader->has_turns;
}

bool reader_find_turns(Reader *reader) {
    while (reader->format->has_columns && !reader->has_turns && reader_next(reader, NULL)) {
    }
    return reader->has_turns;
}
