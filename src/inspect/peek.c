#include "inspect/peek.h"

#include <math.h>

#include "base/log.h"
#include "batch/calls.h"
#include "batch/shown.h"
#include "read/glance.h"
#include "read/notes.h"

enum { FIRST_ROWS = 5, NAMES_SHOWN = 40 };

static const char *const ROLE_NAMES[] = {
    [ROLE_TEXT] = "text",     [ROLE_ID] = "id",      [ROLE_CALL] = "call",  [ROLE_SPEAKER] = "speaker",
    [ROLE_TIME] = "time",     [ROLE_END] = "end",    [ROLE_ORDER] = "turn", [ROLE_INTENT] = "intent",
    [ROLE_REASON] = "reason", [ROLE_SLOTS] = "slots"};

/* Text leaves out what is empty, and JSON has null for it. */
static void write_fact(Sheet *sheet, const char *name, Str value) {
    if (sheet_writer(sheet) != NULL)
        json_put_text_or_null(sheet_writer(sheet), name, value);
    else if (value.size > 0)
        sheet_say(sheet, "  %-9s %s\n", name, sheet_show(sheet, value));
}

static void write_names(Sheet *sheet, const char *key, const Dict *names) {
    JsonWriter *json = sheet_writer(sheet);
    const int count = dict_count(names);
    if (json != NULL) {
        json_open(json, key, JSON_ARRAY);
        for (int i = 0; i < count; i++)
            json_put_text(json, NULL, dict_key(names, i));
        json_close(json);
    } else if (count > 0) {
        sheet_say(sheet, "  %-9s", key);
        for (int i = 0; i < MIN(count, NAMES_SHOWN); i++)
            sheet_say(sheet, "%s %s", i > 0 ? "," : "", sheet_show(sheet, dict_key(names, i)));
        sheet_say(sheet, count > NAMES_SHOWN ? " and %d more\n" : "\n", count - NAMES_SHOWN);
    }
}

static void write_roles(Sheet *sheet, const Glance *glance) {
    int shown = 0;
    sheet_open(sheet, "roles");
    for (Role role = 0; role < COUNT_OF(ROLE_NAMES); role++) {
        const Str column = buffer_str(&glance->roles[role]);
        if (sheet_writer(sheet) != NULL)
            json_put_text_or_null(sheet_writer(sheet), ROLE_NAMES[role], column);
        else if (column.size > 0)
            sheet_say(sheet, "%s %s in \"%s\"", shown++ == 0 ? "  roles    " : ",", ROLE_NAMES[role],
                      sheet_show(sheet, column));
    }
    sheet_close(sheet);
    sheet_say(sheet, "%s", shown > 0 ? "\n" : "");
}

static void add_name(Dict *names, Str name) {
    if (name.size > 0)
        dict_add(names, name);
}

static void write_contents(Sheet *sheet, const Glance *glance) {
    const Batch *rows = &glance->rows;
    Dict columns = {0};
    Dict speakers = {0};
    Dict calls = {0};
    int rejected = 0;
    for (int row = 0; row < rows->rows; row++) {
        const Json *fields = batch_pointer(rows, COLUMN_FIELDS, row);
        JSON_EACH_MEMBER(field, fields)
            add_name(&columns, field->key);
        add_name(&speakers, batch_text(rows, COLUMN_SPEAKER, row));
        add_name(&calls, batch_text(rows, COLUMN_CALL, row));
        rejected += batch_is_rejected(rows, row);
    }
    write_names(sheet, "columns", &columns);
    write_names(sheet, "speakers", &speakers);
    sheet_put_number(sheet, "rows", rows->rows);
    sheet_put_number(sheet, "calls", dict_count(&calls));
    sheet_put_number(sheet, "rejected", rejected);
    if (sheet_writer(sheet) != NULL)
        json_put_value(sheet_writer(sheet), "whole",
                       json_of(&sheet->arena, JSON_BOOLEAN, str_from(glance->is_whole ? "true" : "false")));
    else if (glance->error.status == STATUS_OK || rows->rows > 0)
        sheet_say(sheet, "  rows      %s%d, in %d call%s; %d rejected\n",
                  glance->is_whole ? "" : "the first ", rows->rows, dict_count(&calls),
                  plural(dict_count(&calls)), rejected);
    dict_free(&columns);
    dict_free(&speakers);
    dict_free(&calls);
}

static void write_labels(Sheet *sheet, const Batch *examples) {
    Dict intents = {0};
    Dict slots = {0};
    for (int row = 0; row < examples->rows; row++) {
        add_name(&intents, batch_intent(examples, SET_GOLD, row));
        for (int i = 0; i < batch_span_count(examples, SET_GOLD, row); i++)
            add_name(&slots, batch_span(examples, SET_GOLD, row, i).label);
    }
    write_names(sheet, "intents", &intents);
    write_names(sheet, "slots", &slots);
    dict_free(&intents);
    dict_free(&slots);
}

/* Where a column is named for labels, the rows are shown as training takes them, even if it takes none. */
static const Batch *choose_rows(const Glance *glance) {
    const Batch *examples = &glance->examples;
    bool has_labels =
        glance->roles[ROLE_INTENT].count + glance->roles[ROLE_SLOTS].count > 0 && examples->rows > 0;
    for (int row = 0; row < examples->rows; row++)
        has_labels |= batch_has_gold(examples, row);
    return has_labels ? examples : &glance->rows;
}

/* JSON keeps a date as seconds from 1970, as a result does. */
static void write_time(Sheet *sheet, const Batch *rows, Column column, int row) {
    const double seconds = batch_real(rows, column, row);
    if (sheet->json || isnan(batch_real(rows, COLUMN_DATE, row)))
        table_number(sheet, seconds, 2);
    else
        table_text(sheet, json_text(date_show(seconds, &sheet->arena)));
}

static void write_rows(Sheet *sheet, const Batch *rows) {
    const int count = MIN(rows->rows, FIRST_ROWS);
    bool has_turns = false;
    bool has_times = false;
    bool has_labels = false;
    bool has_faults = false;
    for (int row = 0; row < count; row++) {
        has_turns |= batch_text(rows, COLUMN_CALL, row).size + batch_text(rows, COLUMN_SPEAKER, row).size > 0;
        has_times |= !isnan(batch_real(rows, COLUMN_TIME, row));
        has_labels |= batch_has_gold(rows, row);
        has_faults |= batch_is_rejected(rows, row);
    }
    const Heading headings[] = {{"line", "line"},
                                {"call", has_turns ? "call" : NULL},
                                {"speaker", has_turns ? "speaker" : NULL},
                                {"start", has_times ? "start" : NULL},
                                {"end", has_times ? "end" : NULL},
                                {"intent", has_labels ? "intent" : NULL},
                                {"slots", has_labels ? "slots" : NULL},
                                {"text", "text"},
                                {"rejected", has_faults ? "rejected" : NULL},
                                {0}};
    table_start(sheet, headings);
    for (int row = 0; row < count; row++) {
        const Labels labels = batch_labels(rows, SET_GOLD, row, &sheet->arena);
        const Str text = batch_text(rows, COLUMN_TEXT, row);
        table_count(sheet, batch_integer(rows, COLUMN_LINE, row));
        table_text(sheet, batch_text(rows, COLUMN_CALL, row));
        table_text(sheet, batch_text(rows, COLUMN_SPEAKER, row));
        write_time(sheet, rows, COLUMN_TIME, row);
        write_time(sheet, rows, COLUMN_END, row);
        table_text(sheet, labels.intent);
        table_spans(sheet, text, labels.spans, labels.span_count);
        table_text(sheet, text);
        table_text(sheet, batch_text(rows, COLUMN_FAULT, row));
    }
    table_end(sheet, "first_rows", "First rows", FIRST_ROWS);
}

/* Messages quote the file, and are too long for sheet_show. */
static void say_whole(Sheet *sheet, const char *name, Str message) {
    Buffer shown = {0};
    display_append(&shown, message);
    sheet_say(sheet, "  %-9s %s\n", name, buffer_terminated(&shown));
    VECTOR_FREE(shown);
}

static void write_troubles(Sheet *sheet, const Glance *glance) {
    JsonWriter *json = sheet_writer(sheet);
    const Str notes = str_trim(buffer_str(&glance->notes));
    const Str error = str_from(glance->error.status != STATUS_OK ? glance->error.message : "");
    if (json != NULL) {
        json_put_lines(json, "warnings", notes);
        json_put_text_or_null(json, "error", error);
        json_put_text_or_null(json, "starts", glance->start);
        return;
    }
    for (Str rest = notes, note; str_next_piece(&rest, '\n', &note) && note.size > 0;)
        say_whole(sheet, str_starts_with(note, NOTE_REMARK) ? "note" : "warning",
                  str_after(note, str_starts_with(note, NOTE_REMARK) ? strlen(NOTE_REMARK) : 0));
    if (error.size > 0)
        say_whole(sheet, "error", error);
    int lines = 0;
    for (Str rest = str_trim(glance->start), line;
         rest.size > 0 && lines < FIRST_ROWS && str_next_piece(&rest, '\n', &line);)
        say_whole(sheet, lines++ == 0 ? "starts" : "", line);
}

static void write_file(Sheet *sheet, Str path, const Glance *glance) {
    sheet_open(sheet, NULL);
    sheet_put_text(sheet, "file", path);
    sheet_say(sheet, "%s\n", sheet_paint(sheet, path, STYLE_TITLE));
    write_fact(sheet, "format", glance->format);
    write_fact(sheet, "shape", glance->shape);
    write_fact(sheet, "encoding", glance->encoding);
    write_roles(sheet, glance);
    write_contents(sheet, glance);
    write_labels(sheet, &glance->examples);
    write_troubles(sheet, glance);
    write_rows(sheet, choose_rows(glance));
    sheet_close(sheet);
}

bool peek_write(Sheet *sheet, const StrVector *paths, const ReadOptions *options, Error *error) {
    JsonWriter *json = sheet_writer(sheet);
    size_t failures = 0;
    if (json != NULL)
        json_open(json, "files", JSON_ARRAY);
    for (size_t i = 0; i < paths->count; i++) {
        Glance glance;
        glance_take(&glance, paths->items[i].data, options);
        sheet_say(sheet, "%s", i > 0 ? "\n" : "");
        write_file(sheet, paths->items[i], &glance);
        failures += glance.error.status != STATUS_OK;
        glance_free(&glance);
    }
    if (json != NULL)
        json_close(json);
    return failures == 0 || FAIL_AS(error, failures < paths->count ? STATUS_PARTIAL : STATUS_FAILED,
                                    "%zu of %zu file%s could not be understood; the output says why",
                                    failures, paths->count, plural((int64_t)paths->count));
}
