#include "page/timeline.h"

#include "batch/carried.h"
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

void timeline_add(Timeline *timeline, const Batch *batch, int row, int intent) {
    if (timeline->searched >= SEARCH_LIMIT)
        return;
    int64_t seconds = 0;
    arena_reset(&timeline->scratch);
    const Json *object = batch_fields(batch, row, &timeline->scratch);
    if (object == NULL)
        return;
    if (timeline->column == NULL)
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

static void write_bars(JsonWriter *json, const char *key, const int64_t *bars, int count) {
    json_open(json, key, JSON_ARRAY);
    for (int i = 0; i < count; i++)
        json_put_integer(json, NULL, bars[i]);
    json_close(json);
}

void timeline_write(JsonWriter *json, const Timeline *timeline, const int *intents, int count) {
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
    json_open(json, "timeline", JSON_OBJECT);
    json_put_text(json, "column", str_from(timeline->column));
    json_put_integer(json, "start", (int64_t)axis.start * HOUR);
    json_put_integer(json, "step", (int64_t)axis.step * HOUR);
    write_bars(json, "totals", bars + count * axis.bars, axis.bars);
    json_open(json, "series", JSON_ARRAY);
    for (size_t series = 0; series < (size_t)count && json_has_room(json); series++)
        write_bars(json, NULL, bars + series * (size_t)axis.bars, axis.bars);
    json_close(json);
    json_close(json);
    free(bars);
}

void timeline_free(Timeline *timeline) {
    free(timeline->column);
    counter_free(&timeline->cells);
    arena_free(&timeline->scratch);
}
