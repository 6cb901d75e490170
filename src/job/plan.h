/* The inputs as units of work. They depend on the files alone, and not on the ranks. Only rank 0 holds the
 * tables of them all; another rank is dealt a card for each unit that it is to work on. */
#ifndef RETAG_JOB_PLAN_H
#define RETAG_JOB_PLAN_H

#include "par/par.h"
#include "read/units.h"

typedef VECTOR(InputFile) InputFiles;

/* All zeros is empty. */
typedef struct {
    InputFiles files; /* empty on every rank but 0 */
    Units units;      /* likewise; in input order */
    InputFiles own;   /* those whose number, modulo the ranks, is this rank's */

    /* The same on every rank. */
    int file_count, unit_count;
    int unread; /* files that could not be read in full */
    int64_t rows;
    bool has_turns, has_calls;
    Dict dissolved; /* the keys of calls that are too long */
    Arena arena;
} Plan;

/* A file's path, copy and size, through bytes. What is taken points into them. */
void file_card_put(Buffer *bytes, const InputFile *file);
InputFile file_card_take(Str *bytes);

/* The same for a unit. Only rank 0 can put one. Taking returns false at the end. */
void unit_card_put(Buffer *bytes, const Plan *plan, int number);
bool unit_card_take(Str *bytes, UnitCard *card);

/* The rank whose run of `count` things, when they are shared out in order, holds that one. */
static inline int plan_rank_of(size_t place, size_t count, const Par *par) {
    return (int)(place * (size_t)par_size(par) / count);
}

void plan_warn_of_unread(const Plan *plan);

/* Collective. Warns of files that have grown since, whose new rows the run leaves out. */
void plan_warn_of_growth(const Plan *plan, const Par *par);
void plan_free(Plan *plan);

#endif
