/* Getting hold of one call. Each function fills an empty batch with its turns, in order. */
#ifndef RETAG_INSPECT_CALL_FINDER_H
#define RETAG_INSPECT_CALL_FINDER_H

#include "label/options.h"
#include "read/options.h"
#include "store/result.h"

/* A line is a call if ` // ` joins turns in it, or if it starts with a speaker whom the rules or the model
 * know. Any other is one lone row. */
bool call_from_line(Batch *turns, Str line, const LabelOptions *options, Error *error);

/* The first call of that name, or the lone row with that id or place. Fails as scan_calls does too. */
bool call_find_in_inputs(Batch *turns, Str name, const StrVector *inputs, const ReadOptions *read,
                         Error *error);

/* The same in a result, where it is then `*call` of result->calls. With no such call, `turns` stays empty. */
bool call_find_in_result(Batch *turns, Str name, Result *result, int *call, Error *error);

#endif
