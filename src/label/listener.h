/* Follows one call after another for a model: whose turn it is, what each turn sees around it, and why the
 * call was made.
 *
 *     listener_start(listener, batch, call, arena);
 *     for each turn:
 *         listener_enter(listener, speaker);
 *         listener_hear(listener, text), if listener_wants_words
 *     then listener_view and listener_reason */
#ifndef RETAG_LABEL_LISTENER_H
#define RETAG_LABEL_LISTENER_H

#include "batch/batch.h"
#include "label/options.h"
#include "model/context.h"

typedef struct Listener Listener;

/* The options must outlive it. Without a model, it wants nothing and every speaker is its own. */
Listener *listener_create(const LabelOptions *options);
void listener_destroy(Listener *listener);

/* What it keeps of the call lives in `arena`. */
void listener_start(Listener *listener, const Batch *batch, Range call, Arena *arena);
bool listener_wants_words(const Listener *listener);
bool listener_gives_context(const Listener *listener); /* so that a text alone does not decide its labels */

/* False for a speaker whom the model met, and did not learn from. */
bool listener_enter(Listener *listener, Str speaker);
void listener_hear(Listener *listener, const Text *text);

CallView listener_view(const Listener *listener, int turn); /* of a turn that was heard, counted from 0 */

/* The likeliest of the model's reasons, and its probability. Empty if no word was said. */
Str listener_reason(Listener *listener, float *confidence);

#endif
