/* Takes compressed chunks from every rank to their places in the result file. Each rank keeps its chunks in a
 * file of its own until rank 0 has laid the result out. Then each writes and hashes a run of whole parts, so
 * no two share a block of the file system, and no rank handles all of the bytes. */
#ifndef RETAG_JOB_SPOOL_H
#define RETAG_JOB_SPOOL_H

#include "par/par.h"
#include "store/result.h"

typedef struct Spool Spool;

/* `output` names the result in messages. */
Spool *spool_open(const char *folder, const char *output, const Par *par);
void spool_close(Spool *spool); /* removes this rank's file */

/* Every rank declares the same datasets in the same order, and is told the numbers of their chunks. It gives
 * those that it builds, in order. `name` must outlive the spool. */
Range spool_declare(Spool *spool, const char *name, ItemType type, int64_t length);
int spool_builder(const Spool *spool, int chunk);
bool spool_give(Spool *spool, int chunk, Str compressed, Error *error);

/* Collective, with the store on rank 0. The first makes the datasets; more may be put before the second. */
bool spool_lay_out(Spool *spool, Store *store, Error *error);
bool spool_publish(Spool *spool, Store *store, Error *error);

#endif
