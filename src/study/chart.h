/* Charts of percentages with error bars, as SVG. */
#ifndef RETAG_STUDY_CHART_H
#define RETAG_STUDY_CHART_H

#include "base/str.h"

typedef struct {
    double value; /* NaN leaves a gap */
    double spread;
} ChartPoint;

typedef struct {
    Str title;
    const ChartPoint *points; /* [series, step] */
} ChartPanel;

typedef struct {
    Str label;
    bool reference; /* a level to compare with, drawn dashed and without marks */
} ChartSeries;

/* The panels share their series and steps. */
typedef struct {
    const ChartPanel *panels;
    const ChartSeries *series;
    const Str *steps;
    int panel_count, series_count, step_count;
} Chart;

/* Appends a whole document, two panels abreast. Each series is a curve over the steps, or, where there
 * is only one step, a labelled dot. */
void chart_write(Buffer *out, const Chart *chart);

#endif
