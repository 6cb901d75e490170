/* Ranks and what they do together. Every function here that takes a Par is collective (all its
 * ranks call it, in the same order) unless it says otherwise. A NULL Par is a single rank. */
#ifndef RETAG_PAR_PAR_H
#define RETAG_PAR_PAR_H

#include "base/arena.h"

typedef struct Par Par;

/* Whether mpirun or srun started this process; and whether it only runs within a Slurm step, as in a shell
 * from `srun --pty`. Not collective. */
bool par_was_launched(void);
bool par_is_in_step_shell(void);

/* Starts MPI under a launcher, and else sets `*par` to NULL. Call par_stop even after a failure. */
bool par_start(Par **par, Error *error);
void par_stop(Par *par);

int par_rank(const Par *par); /* not collective */
int par_size(const Par *par); /* not collective */

/* True if `ok` on every rank. Otherwise every rank gets the error of the lowest that failed. */
bool par_agree(const Par *par, bool ok, Error *error);

/* Waits for all ranks, asleep: after work that only a few of them have, the others would spin. */
void par_rest(const Par *par);

/* Exact, so the result does not depend on the number of ranks. */
void par_sum(const Par *par, int64_t *values, size_t count);

/* At most two ranks give anything but zeros, so the order of the sum does not matter either. */
void par_sum_pair(const Par *par, float *values, size_t count);

/* Sets each bit that any rank has set. */
void par_union(const Par *par, uint64_t *bits, int count);

/* Replaces each rank's bytes by those of rank 0. */
void par_broadcast(const Par *par, Buffer *bytes);

/* The same for strings, which hold no NUL. They are copied into `arena`. */
void par_broadcast_strings(const Par *par, StrVector *strings, Arena *arena);

/* Whether this rank has the bytes that rank 0 has. */
bool par_is_as_first(const Par *par, Str bytes);

/* Sets `all` to every rank's bytes, joined in rank order; together they stay below 2 GiB. */
void par_gather(const Par *par, Str mine, Buffer *all);

/* An empty bag for each rank. Not collective. */
static inline Buffer *par_bags(const Par *par) {
    return NEW_ARRAY(Buffer, par_size(par));
}

/* Sends bags[r] to each rank r, and frees them all. Sets `incoming` to what they send, in rank order. An
 * empty bag costs no message. */
void par_exchange(const Par *par, Buffer *bags, Buffer *incoming);

/* Replaces rank 0's bytes by every rank's, joined in rank order, and empties the others'. */
void par_collect(const Par *par, Buffer *bytes);

/* Hands rank 0's tasks, in order, to ranks as they become free. Rank 0 works too. Every rank calls
 * par_queue_serve every few milliseconds meanwhile, and par_queue_next until it returns false. */
typedef struct ParQueue ParQueue;

/* Runs on rank 0, and appends at least one byte. */
typedef void TaskWriter(void *context, int64_t task, Buffer *bytes);

/* `count` is 0 on every rank but 0. */
ParQueue *par_queue_create(const Par *par, int64_t count, TaskWriter *write, void *context);
void par_queue_destroy(ParQueue *queue);
bool par_queue_next(ParQueue *queue, Str *task); /* the bytes last until the next call */

/* Adds to the amount of work finished. On rank 0, also answers the others and returns the total
 * that it knows of. */
int64_t par_queue_serve(ParQueue *queue, int64_t finished);

/* After a failure on this rank: no rank starts a further task. */
void par_queue_cancel(ParQueue *queue);

#endif
