/* Sweep files: one entry for each cell of a grid, with its scores. */
#ifndef RETAG_STORE_SWEEP_H
#define RETAG_STORE_SWEEP_H

#include "store/store.h"

extern const StoreFormat SWEEP_FORMAT;

typedef enum {
    SCORE_INTENT_ACCURACY,
    SCORE_INTENT_MACRO_F1,
    SCORE_SLOT_F1,
    SCORE_SLOT_MACRO_F1,
    SCORE_COUNT
} SweepScore;

extern const char *const SWEEP_SCORE_NAMES[SCORE_COUNT];

/* Plain data, without padding. */
typedef struct {
    int64_t diverged;           /* 0 or 1 */
    int64_t examples;           /* that it trained on */
    double scores[SCORE_COUNT]; /* percentages; NaN where it diverged, or did not predict that */
} SweepOutcome;

/* One model, or one rule set alone. */
typedef struct {
    Str preset;  /* empty for rules alone */
    Str rules;   /* the rule file's name, or empty */
    Str variant; /* its values of the settings that vary, as "key=value key=value" */
    Str heads;   /* both, intent or slot */
    Str settings;
    int64_t shots; /* 0 for all the data */
    int64_t seed;
    SweepOutcome outcome;
} SweepCell;

/* All zeros is empty. Its strings lie in `arena`. */
typedef struct {
    Str train, dev, test; /* each corpus's size and checksum, or empty */
    VECTOR(SweepCell) cells;
    Arena arena;
} Sweep;

bool sweep_save(const Sweep *sweep, const char *path, Error *error);
bool sweep_load(Sweep *sweep, const char *path, Error *error); /* free it even after a failure */
void sweep_free(Sweep *sweep);

static inline bool sweep_cell_is_model(const SweepCell *cell) {
    return cell->preset.size > 0;
}

#endif
