/* Cuts the inputs into units of whole records. The cuts depend on the files alone, and each file's
 * size is frozen here, since today's log may still be growing. */
#ifndef RETAG_JOB_PLAN_H
#define RETAG_JOB_PLAN_H

#include "par/par.h"
#include "read/reader.h"

typedef struct {
    const char *path;
    int64_t size, rows;
    uint64_t hash; /* of its units' hashes */
    Str error;     /* why it could not be read in full, or empty */
} PlanFile;

typedef struct {
    int file, rows;
    Position start;
    int64_t bytes;    /* decompressed */
    uint64_t content; /* as reader_take_hash gives it */
    uint64_t hash;    /* what files know it by: `content`, unless the input is confidential */
} Unit;

/* The same on every rank. All zeros is empty. */
typedef struct {
    VECTOR(PlanFile) files;
    VECTOR(Unit) units; /* in input order */
    int64_t rows;
    Arena arena;
} Plan;

/* Collective. Reads every file once, the ranks sharing them. A file that cannot be read is noted in
 * the plan; one that does not fit the options is a failure. */
bool plan_make(Plan *plan, const StrVector *inputs, const StrVector *excluded, const ReadOptions *options,
               const Par *par, Error *error);

/* Collective. Warns of files that have grown since, whose new rows the run leaves out. */
void plan_warn_of_growth(const Plan *plan, const Par *par);
void plan_free(Plan *plan);

#endif
