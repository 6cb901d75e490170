/* From a sweep's axes, as users write them, to its cells. */
#ifndef RETAG_STUDY_GRID_H
#define RETAG_STUDY_GRID_H

#include "config/settings.h"
#include "rules/rules.h"
#include "store/sweep.h"

/* Any list may be empty. A word of `presets`, `heads`, `shots` or `seeds` may hold several values,
 * between commas. */
typedef struct {
    const StrVector *presets, *rules, *heads;
    const StrVector *shots;  /* numbers, or "all" */
    const StrVector *seeds;  /* numbers, or ranges such as 1-5 */
    const StrVector *fixed;  /* KEY=VALUE */
    const StrVector *varied; /* KEY=VALUE,VALUE... */
} SweepAxes;

/* What it takes to run a cell, besides the data. */
typedef struct {
    Settings settings;
    const RuleSet *rules;
} Recipe;

/* All zeros is empty. */
typedef struct {
    Sweep sweep;            /* with no outcomes yet */
    VECTOR(Recipe) recipes; /* by cell */
    VECTOR(RuleSet *) rule_sets;
} Grid;

/* Checks every cell's settings and loads the rules. The models come first, with the seed changing
 * fastest, and then the rule sets alone. Free the grid even after a failure. */
bool grid_make(Grid *grid, const SweepAxes *axes, Error *error);
void grid_free(Grid *grid);

#endif
