/* A command's findings, written once and coming out as aligned text or as one JSON object. */
#ifndef RETAG_INSPECT_SHEET_H
#define RETAG_INSPECT_SHEET_H

#include "base/json_writer.h"
#include "batch/labels.h"
#include "text/display.h"
#include "text/text.h"

/* One with no key is left out of JSON, and one with no title out of text. A list ends with neither. */
typedef struct {
    const char *key, *title;
} Heading;

typedef enum { STYLE_PLAIN, STYLE_TITLE, STYLE_MATCH, STYLE_SLOT, STYLE_ALERT } Style;

typedef struct {
    Str shown;
    const Json *value;
    bool is_number;
    Style style;
} SheetCell;

/* All zeros, with the first three set, is empty. */
typedef struct {
    bool json, colour;
    size_t top; /* the longest list that is wanted */
    Buffer out;
    JsonWriter writer;
    const Heading *columns; /* of the open table */
    size_t column_count;
    VECTOR(SheetCell) cells;
    Arena arena;
} Sheet;

Str sheet_finish(Sheet *sheet); /* valid until it is freed */
void sheet_free(Sheet *sheet);

/* For text only. Users' text goes through sheet_show. */
void sheet_say(Sheet *sheet, const char *format, ...) PRINTF_LIKE(2);
const char *sheet_show(Sheet *sheet, Str text);
const char *sheet_paint(Sheet *sheet, Str text, Style style); /* shows it, in colour if the sheet has any */

/* For JSON only: members of the open object. NaN is null. */
JsonWriter *sheet_writer(Sheet *sheet); /* NULL for text */
void sheet_put_number(Sheet *sheet, const char *key, double value);
void sheet_put_text(Sheet *sheet, const char *key, Str text);
void sheet_open(Sheet *sheet, const char *key);
void sheet_close(Sheet *sheet);

/* A table is its cells, row by row; in JSON, a list of objects. Empty text and NaN are "-" or null. */
void table_start(Sheet *sheet, const Heading *columns);
void table_text(Sheet *sheet, Str text);
void table_number(Sheet *sheet, double value, int decimals);
void table_count(Sheet *sheet, int64_t count);
void table_names(Sheet *sheet, const Str *names, size_t count);
void table_integers(Sheet *sheet, NumberList numbers);
void table_spans(Sheet *sheet, Str text, const Span *spans, int count);
void table_slots(Sheet *sheet, const Json *slots); /* as batch_show_column gives them */
void table_style(Sheet *sheet, Style style);       /* of the last cell */
void table_place(Sheet *sheet, const Batch *batch, int row);

/* For the last column: text with some of its code points in colour. The ranges are in order of their starts.
 */
void table_highlight(Sheet *sheet, Str text, const Range *ranges, size_t count);

/* Text shows at most `limit` rows, and nothing of an empty table. JSON has every row. */
void table_end(Sheet *sheet, const char *key, const char *title, size_t limit);

#endif
