#include "read/turn.h"

#include <inttypes.h>

#include "batch/calls.h"
#include "read/inputs.h"

/* Empty for what databases, R and pandas write in a cell that has no value. */
static Str value_of(Str cell) {
    static const char *const BLANKS[] = {"NULL", "null", "\\N", "NA",   "N/A",  "n/a",
                                         "#N/A", "NaN",  "nan", "None", "<NA>", "NaT"};
    cell = str_trim(cell);
    for (size_t i = 0; cell.size <= 4 && i < COUNT_OF(BLANKS); i++)
        if (str_is(cell, BLANKS[i]))
            return STR("");
    return cell;
}

void turn_set_call(Reader *reader, Str name) {
    reader->turn.call = value_of(name);
    reader->turn.key = call_key(reader->turn.call, reader->call_scope);
}

static void note_time(Reader *reader, const Json *field, const char *trouble) {
    if (!reader->noted_time)
        buffer_printf(&reader->notes, "%s:%" PRId64 ": the column \"%.*s\" %s\n", reader->path,
                      reader->first_line, STR_BRIEF(reader->options.confidential ? STR("time") : field->key),
                      trouble);
    reader->noted_time = true;
}

/* As start_ms, startMs, "Start (ms)" and BeginOffsetMillis do. */
static bool names_milliseconds(Str name) {
    name.size -= str_ends_with(name, ")") || str_ends_with(name, "]");
    if (name_has_suffix(name, STR("millis")) || name_has_suffix(name, STR("milliseconds")))
        return true;
    return name.size > 2 && name_has_suffix(name, STR("ms")) &&
           (name.data[name.size - 2] == 'M' || !ascii_is_letter(name.data[name.size - 3]));
}

static void read_times(Reader *reader, const Json *start, const Json *end) {
    TurnFacts *turn = &reader->turn;
    if (value_of(json_text(start)).size == 0)
        return;
    turn->start = turn_time_read(start->text, reader->options.day_first);
    TurnTime ending = turn_time_read(json_text(end), reader->options.day_first);
    if (ending.of_day && turn->start.of_day && call_passes_midnight(turn->start.seconds, ending.seconds))
        ending.seconds += DAY_SECONDS;
    const double unit =
        !turn->start.dated && (reader->in_milliseconds || names_milliseconds(start->key)) ? 1000 : 1;
    if (ending.dated == turn->start.dated && ending.seconds >= turn->start.seconds)
        turn->end = ending.seconds / unit;
    turn->start.seconds /= unit;
    if (isnan(turn->start.seconds) && (turn->key != 0 || reader->options.time_column != NULL))
        note_time(reader, start,
                  "holds no time here, so such turns have none; write ISO 8601 or seconds, or name another "
                  "with --time-column");
    else if (turn->start.swapped && turn->key != 0)
        note_time(reader, start,
                  reader->options.day_first
                      ? "has the month before the day here; leave out --day-first if all its dates do"
                      : "has the day before the month here; add --day-first if all its dates do");
}

/* A date with a time of its own is not the other half of a time of day. */
static double read_day(const Reader *reader, const Json *columns) {
    const Json *field = field_find(columns, STR("date"));
    const TurnTime day = turn_time_read(
        json_text(field != NULL ? field : field_find(columns, STR("call_date"))), reader->options.day_first);
    return day.dated && fmod(day.seconds, DAY_SECONDS) == 0 ? day.seconds : 0;
}

static double read_order(const Json *field) {
    int64_t order = 0;
    const Str text = str_trim(json_text(field));
    return str_to_integer(str_ends_with(text, ".0") ? str_slice(text, 0, text.size - 2) : text, &order)
               ? (double)order
               : NAN;
}

/* The carried columns are all but the text and the id. */
static int64_t find_role_fields(const Json *columns, const Roles *roles) {
    int64_t bits = 0;
    int place = 0;
    for (const Json *field = columns->child; field != NULL && place < 63; field = field->next) {
        for (Role role = ROLE_CALL; role <= ROLE_ORDER; role++)
            bits |= (int64_t)(field == roles->fields[role]) << place;
        place += field != roles->fields[ROLE_TEXT] && field != roles->fields[ROLE_ID];
    }
    return bits;
}

/* What an earlier result found stands, unless an option names a column. Its files keep their calls apart. */
static void follow_result(Reader *reader, const Json *record) {
    const ReadOptions *options = &reader->options;
    TurnFacts *turn = &reader->turn;
    if (options->call_column == NULL && json_member(record, "call") != NULL)
        turn->call = json_text(json_member(record, "call"));
    if (options->speaker_column == NULL && json_member(record, "speaker") != NULL)
        turn->speaker = json_text(json_member(record, "speaker"));
    if (json_member(record, "turn") != NULL)
        turn->order = read_order(json_member(record, "turn"));
    turn->key = call_key(turn->call, options->calls_span_files
                                         ? 0
                                         : (int64_t)str_hash(json_text(json_member(record, "file")),
                                                             (uint64_t)reader->call_scope));
}

void turn_read(Reader *reader, const Json *record, const Json *columns, const Roles *roles) {
    Roles found = *roles;
    TurnFacts *turn = &reader->turn;
    for (Role role = ROLE_CALL; roles->exported && role <= ROLE_ORDER; role++)
        found.fields[role] = role_find(&reader->options, columns, role);
    turn_set_call(reader, json_text(found.fields[ROLE_CALL]));
    turn->speaker = value_of(json_text(found.fields[ROLE_SPEAKER]));
    turn->order = read_order(found.fields[ROLE_ORDER]);
    if (roles->exported)
        follow_result(reader, record);
    read_times(reader, found.fields[ROLE_TIME], found.fields[ROLE_END]);
    if (turn->start.of_day)
        turn->day = read_day(reader, columns);
    if (reader->options.reason_column != NULL || (turn->key != 0 && !roles->exported))
        turn->reason = value_of(json_text(found.fields[ROLE_REASON]));
    turn->role_fields = find_role_fields(columns, &found);
    reader->has_turns |= turn->key != 0 || turn->speaker.size > 0 || !isnan(turn->start.seconds);
}

void turn_store(const TurnFacts *turn, Batch *batch, int row) {
    batch_set_text(batch, COLUMN_CALL, row, turn->call);
    batch_set_text(batch, COLUMN_SPEAKER, row, turn->speaker);
    if (turn->key != 0) {
        batch_set_integer(batch, COLUMN_CALL_KEY, row, turn->key);
        batch_set_real(batch, COLUMN_ORDER, row, turn->order);
    }
    if (!isnan(turn->start.seconds)) {
        batch_set_real(batch, COLUMN_TIME, row, turn->start.seconds);
        batch_set_real(batch, COLUMN_END, row, turn->end);
    }
    if (turn->start.dated) {
        batch_set_real(batch, COLUMN_DATE, row, turn->start.seconds);
        batch_set_integer(batch, COLUMN_ZONE, row, turn->start.zone);
    }
    if (turn->start.of_day && turn->key != 0)
        batch_set_real(batch, COLUMN_DAY, row, turn->day);
    else if (turn->start.of_day && turn->day != 0)
        batch_set_real(batch, COLUMN_DATE, row, turn->day + turn->start.seconds);
    if (turn->role_fields != 0)
        batch_set_integer(batch, COLUMN_ROLE_FIELDS, row, turn->role_fields);
    if (turn->context)
        batch_set_integer(batch, COLUMN_CONTEXT, row, true);
    if (turn->reason.size > 0)
        batch_set_name(batch, COLUMN_GOLD_REASON, row, turn->reason);
}
