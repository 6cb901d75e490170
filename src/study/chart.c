#include "study/chart.h"

#include <math.h>

#include "base/utf8.h"

/* In pixels. LETTER is a generous guess at a character's width. */
enum { PLOT_WIDTH = 320, CURVES_HEIGHT = 260, LINE = 18, LETTER = 7, MARGIN = 40, ABREAST = 2 };

/* Okabe and Ito's colours, which stay apart for colour-blind readers. */
static const char *const COLOURS[] = {"#000000", "#e69f00", "#56b4e9", "#009e73",
                                      "#0072b2", "#d55e00", "#cc79a7"};
static const char *const MARKS[] = {"m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0z", "m-3-3h6v6h-6z",
                                    "m0-4.5l4.5 8h-9z", "m0-4.5l4.5 4.5l-4.5 4.5l-4.5-4.5z"};
static const char *const DASHES[] = {"7 4", "2 3", "10 3 2 3"};

/* One panel's plotting area, and the round values at its ends. */
typedef struct {
    Buffer *out;
    const Chart *chart;
    const ChartPanel *panel;
    double left, top, height;
    double low, step;
    int ticks;
} Frame;

static void add_escaped(Buffer *out, Str text) {
    Buffer valid = {0};
    utf8_repair(&valid, text);
    for (size_t i = 0; i < valid.count; i++) {
        const char c = valid.items[i];
        if (c == '&' || c == '<' || c == '>')
            buffer_printf(out, "&#%d;", c);
        else
            buffer_push(out, (char)((unsigned char)c < ' ' ? ' ' : c));
    }
    VECTOR_FREE(valid);
}

static void add_text(Buffer *out, double x, double y, const char *anchor, Str text) {
    buffer_printf(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y + 4, anchor);
    add_escaped(out, text);
    buffer_printf(out, "</text>\n");
}

static void add_line(Buffer *out, double x, double y, double to_x, double to_y) {
    buffer_printf(out, "<path d=\"M%.1f %.1fL%.1f %.1f\"/>\n", x, y, to_x, to_y);
}

static void add_mark(Buffer *out, int series, double x, double y) {
    buffer_printf(out, "<path d=\"M%.1f %.1f%s\"/>\n", x, y, MARKS[(size_t)series % COUNT_OF(MARKS)]);
}

/* Opens a group that the caller closes. */
static void start_series(Buffer *out, const Chart *chart, int series) {
    size_t like = 0;
    for (int earlier = 0; earlier < series; earlier++)
        like += chart->series[earlier].reference == chart->series[series].reference;
    const char *colour = COLOURS[chart->step_count > 1 ? like % COUNT_OF(COLOURS) : 0];
    if (chart->series[series].reference)
        buffer_printf(out, "<g stroke=\"#777777\" fill=\"#777777\" stroke-dasharray=\"%s\"",
                      DASHES[like % COUNT_OF(DASHES)]);
    else
        buffer_printf(out, "<g stroke=\"%s\" fill=\"%s\"", colour, colour);
    buffer_printf(out, " stroke-width=\"1.4\">\n");
}

/* The narrowest round range that holds every point with its error bar, within 0 to 100. */
static void choose_scale(Frame *frame) {
    static const double STEPS[] = {0.1, 0.2, 0.5, 1, 2, 5, 10, 20};
    enum { TICK_LIMIT = 7 };
    double low = 100;
    double high = 0;
    for (int i = 0; i < frame->chart->series_count * frame->chart->step_count; i++) {
        const ChartPoint point = frame->panel->points[i];
        low = fmax(0, fmin(low, point.value - point.spread));
        high = fmin(100, fmax(high, point.value + point.spread));
    }
    for (size_t i = 0; i < COUNT_OF(STEPS) && (i == 0 || frame->ticks > TICK_LIMIT); i++) {
        frame->step = STEPS[i];
        frame->low = floor(MIN(low, 100 - STEPS[i]) / STEPS[i]) * STEPS[i];
        frame->ticks = MAX(1, (int)ceil((high - frame->low) / STEPS[i] - 1e-9));
    }
}

/* From 0 at the low end to 1 at the high end. */
static double share_of(const Frame *frame, double value) {
    return fmax(0, fmin(1, (value - frame->low) / (frame->ticks * frame->step)));
}

static double value_x(const Frame *frame, double value) {
    return frame->left + PLOT_WIDTH * share_of(frame, value);
}

static double value_y(const Frame *frame, double value) {
    return frame->top + frame->height * (1 - share_of(frame, value));
}

static double step_x(const Frame *frame, int step) {
    return frame->left + PLOT_WIDTH * (0.1 + 0.8 * step / (frame->chart->step_count - 1));
}

static void add_scale(const Frame *frame, bool upright) {
    const double bottom = frame->top + frame->height;
    for (int tick = 0; tick <= frame->ticks; tick++) {
        const double value = frame->low + tick * frame->step;
        const double x = upright ? frame->left : value_x(frame, value);
        const double y = upright ? value_y(frame, value) : bottom;
        char *label = str_format("%g", value);
        buffer_printf(frame->out, "<g stroke=\"#dddddd\">");
        add_line(frame->out, x, y, upright ? x + PLOT_WIDTH : x, upright ? y : frame->top);
        buffer_printf(frame->out, "</g>");
        add_text(frame->out, upright ? x - 6 : x, upright ? y : y + 12, upright ? "end" : "middle",
                 str_from(label));
        free(label);
    }
}

/* Series are shifted sideways a little, so that their error bars do not hide each other. */
static void add_curve(const Frame *frame, int series) {
    const Chart *chart = frame->chart;
    const ChartPoint *points = frame->panel->points + (ptrdiff_t)series * chart->step_count;
    const double shift = 24.0 * (series + 0.5) / chart->series_count - 12;
    for (int step = 0; step < chart->step_count; step++) {
        const ChartPoint point = points[step];
        const double x = step_x(frame, step) + shift;
        if (isnan(point.value))
            continue;
        if (step > 0 && !isnan(points[step - 1].value))
            add_line(frame->out, step_x(frame, step - 1) + shift, value_y(frame, points[step - 1].value), x,
                     value_y(frame, point.value));
        if (chart->series[series].reference)
            continue;
        add_line(frame->out, x, value_y(frame, point.value - point.spread), x,
                 value_y(frame, point.value + point.spread));
        add_mark(frame->out, series, x, value_y(frame, point.value));
    }
}

static double row_y(const Frame *frame, int series) {
    return frame->top + LINE * (series + 0.5);
}

static void add_dot(const Frame *frame, int series) {
    const ChartPoint point = frame->panel->points[series];
    const double y = row_y(frame, series);
    if (isnan(point.value))
        return;
    const double x = value_x(frame, point.value);
    if (frame->chart->series[series].reference)
        add_line(frame->out, x, frame->top, x, frame->top + frame->height);
    else
        add_line(frame->out, value_x(frame, point.value - point.spread), y,
                 value_x(frame, point.value + point.spread), y);
    add_mark(frame->out, 0, x, y);
}

static void add_panel(Frame *frame, bool curves) {
    const Chart *chart = frame->chart;
    choose_scale(frame);
    buffer_printf(frame->out, "<g font-weight=\"bold\">");
    add_text(frame->out, frame->left + PLOT_WIDTH / 2.0, frame->top - LINE, "middle", frame->panel->title);
    buffer_printf(frame->out, "</g>\n");
    add_scale(frame, curves);
    for (int step = 0; curves && step < chart->step_count; step++)
        add_text(frame->out, step_x(frame, step), frame->top + frame->height + 12, "middle",
                 chart->steps[step]);
    for (int series = 0; series < chart->series_count; series++) {
        start_series(frame->out, chart, series);
        (curves ? add_curve : add_dot)(frame, series);
        buffer_printf(frame->out, "</g>\n");
    }
}

static void add_legend(Buffer *out, const Chart *chart, double left) {
    for (int series = 0; series < chart->series_count; series++) {
        const double y = MARGIN + LINE * series;
        start_series(out, chart, series);
        add_line(out, left, y, left + 26, y);
        if (!chart->series[series].reference)
            add_mark(out, series, left + 13, y);
        buffer_printf(out, "</g>\n");
        add_text(out, left + 32, y, "start", chart->series[series].label);
    }
}

void chart_write(Buffer *out, const Chart *chart) {
    const bool curves = chart->step_count > 1;
    const int list_height = LINE * chart->series_count;
    const int panel_height = (curves ? CURVES_HEIGHT : list_height) + 2 * MARGIN;
    const int plots_width = ABREAST * (PLOT_WIDTH + MARGIN) + MARGIN / 2;
    int labels_width = 0;
    for (int series = 0; series < chart->series_count; series++)
        labels_width = MAX(labels_width, LETTER * (int)chart->series[series].label.size);
    const int width = plots_width + labels_width + (curves ? MARGIN : 0);
    const int height = MAX(DIVIDE_UP(chart->panel_count, ABREAST) * panel_height, list_height + MARGIN);
    buffer_printf(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
        "font-family=\"sans-serif\" font-size=\"12\">\n<rect width=\"%d\" height=\"%d\" fill=\"white\"/>\n",
        width, height, width, height, width, height);
    for (int panel = 0; panel < chart->panel_count; panel++) {
        const int left = (curves ? 0 : labels_width) + MARGIN + panel % ABREAST * (PLOT_WIDTH + MARGIN);
        const int top = MARGIN + panel / ABREAST * panel_height;
        Frame frame = {.out = out,
                       .chart = chart,
                       .panel = &chart->panels[panel],
                       .left = left,
                       .top = top,
                       .height = panel_height - 2 * MARGIN};
        add_panel(&frame, curves);
        for (int series = 0; !curves && panel % ABREAST == 0 && series < chart->series_count; series++)
            add_text(out, left - 10, row_y(&frame, series), "end", chart->series[series].label);
    }
    if (curves)
        add_legend(out, chart, plots_width);
    buffer_printf(out, "</svg>\n");
}
