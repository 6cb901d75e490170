/* The packed inference engine, for one bidirectional LSTM layer. It gives the logits of
 * network_run, which is its oracle in tests and serves every other kind of model. */
#ifndef RETAG_LABEL_ENGINE_H
#define RETAG_LABEL_ENGINE_H

#include "model/network.h"

/* A batch holds at most this many sentences and tokens. */
enum { BATCH_SENTENCES = 12, BATCH_TOKENS = 1024 };

typedef struct Engine Engine;

bool engine_covers(const Model *model);

/* The model must outlive the engine, unchanged. */
Engine *engine_create(const Model *model, const Kernels *set, Precision precision);
void engine_destroy(Engine *engine);

/* Sentences come longest first, as in `layout`, with their words numbered, always by the same lexicon.
 * The logits last until the next run. */
Logits engine_run(Engine *engine, const Sample *samples, const Layout *layout);

#endif
