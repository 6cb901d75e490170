#include "page/timeline.h"

#include "base/json.h"
#include "page/data.h"
#include "values/moment.h"

enum { HOUR = 3600, SEARCH_LIMIT = 10000, BAR_LIMIT = 100 };

typedef struct {
    int32_t hour, intent;
} HourOfIntent;

/* Exports write the start of 1970 for a time that they lack. */
static bool read_time(Str text, bool may_be_number, int64_t *seconds) {
    double number = 0;
    text = str_trim(text);
    if (moment_read(text, seconds) > 0)
        return *seconds > 24 * HOUR;
    if (!may_be_number || !str_to_number(text, &number))
        return false;
    number /= number > 1e11 ? 1000 : 1;
    *seconds = number > 5e8 && number < 4e9 ? (int64_t)number : 0;
    return *seconds > 0;
}

static bool has_name_of_time(Str key) {
    static const char *const ENDINGS[] = {"time", "timestamp", "date", "_at"};
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
        const Str ending = str_from(ENDINGS[i]);
        if (key.size >= ending.size && str_equal_caseless(str_after(key, key.size - ending.size), ending))
            return true;
    }
    return str_is(key, "ts");
}

/* The first with a telling name, or else the first with a date. A bare number might be a phone's. */
static char *find_column(const Json *columns) {
    int64_t seconds = 0;
    for (int by_name = 1; by_name >= 0; by_name--)
        for (const Json *column = columns->child; column != NULL; column = column->next)
            if ((!by_name || has_name_of_time(column->key)) && read_time(column->text, by_name, &seconds))
                return str_copy(column->key);
    return NULL;
}

void timeline_add(Timeline *timeline, Str columns, int intent) {
    if (columns.size == 0 || timeline->searched >= SEARCH_LIMIT)
        return;
    JsonFault fault;
    int64_t seconds = 0;
    arena_reset(&timeline->scratch);
    const Json *object = json_parse(columns, &timeline->scratch, &fault);
    if (object != NULL && timeline->column == NULL)
        timeline->column = find_column(object);
    if (timeline->column == NULL) {
        timeline->searched++;
    } else if (read_time(json_text(json_member(object, timeline->column)), true, &seconds)) {
        const HourOfIntent cell = {(int32_t)(seconds / HOUR), intent};
        counter_add(&timeline->cells, STR_OF(cell), 1);
        timeline->rows++;
    }
}

static HourOfIntent cell_at(const Timeline *timeline, size_t index) {
    HourOfIntent cell;
    memcpy(&cell, timeline->cells.keys.keys.items[index].data, sizeof cell);
    return cell;
}

/* In hours. */
typedef struct {
    int start, step, bars;
} TimeAxis;

static TimeAxis choose_axis(const Timeline *timeline) {
    enum { MONDAY = -3 * 24 }; /* before 1970 began */
    static const int STEPS[] = {1, 6, 24, 7 * 24, 28 * 24, 364 * 24};
    int first = INT32_MAX;
    int last = 0;
    for (size_t i = 0; i < timeline->cells.counts.count; i++) {
        first = MIN(first, cell_at(timeline, i).hour);
        last = MAX(last, cell_at(timeline, i).hour);
    }
    TimeAxis axis = {.bars = INT32_MAX};
    for (size_t i = 0; i < COUNT_OF(STEPS) && axis.bars > BAR_LIMIT; i++) {
        axis.step = STEPS[i];
        axis.start = first - (first - MONDAY) % axis.step;
        axis.bars = (last - axis.start) / axis.step + 1;
    }
    return axis;
}

static void write_bars(Buffer *out, const char *key, const int64_t *bars, int count) {
    data_open(out, key, '[');
    for (int i = 0; i < count; i++)
        data_count(out, NULL, bars[i]);
    data_close(out, ']');
}

void timeline_write(Buffer *out, const Timeline *timeline, const int *intents, int count) {
    if (timeline->rows == 0)
        return;
    const TimeAxis axis = choose_axis(timeline);
    int64_t *bars = NEW_ARRAY(int64_t, (count + 1) * axis.bars); /* [series, bar], then the totals */
    for (size_t i = 0; i < timeline->cells.counts.count; i++) {
        const HourOfIntent cell = cell_at(timeline, i);
        for (int series = 0; series <= count; series++)
            if (series == count || intents[series] == cell.intent)
                bars[series * axis.bars + (cell.hour - axis.start) / axis.step] +=
                    timeline->cells.counts.items[i];
    }
    data_open(out, "timeline", '{');
    data_text(out, "column", str_from(timeline->column));
    data_count(out, "start", (int64_t)axis.start * HOUR);
    data_count(out, "step", (int64_t)axis.step * HOUR);
    write_bars(out, "totals", bars + count * axis.bars, axis.bars);
    data_open(out, "series", '[');
    for (size_t series = 0, start = out->count; series < (size_t)count && data_has_room(out, start); series++)
        write_bars(out, NULL, bars + series * (size_t)axis.bars, axis.bars);
    data_close(out, ']');
    data_close(out, '}');
    free(bars);
}

void timeline_free(Timeline *timeline) {
    free(timeline->column);
    counter_free(&timeline->cells);
    arena_free(&timeline->scratch);
}
