/* What a turn sees of its call: the words of the turns around it, in a few parts. A turn's vector is the
 * element-wise maximum of its words' vectors, and a part's is the mean of its turns'. */
#ifndef RETAG_MODEL_CONTEXT_H
#define RETAG_MODEL_CONTEXT_H

#include "model/model.h"

typedef struct {
    const int *words; /* those in Model.context_words, by their ids there */
    int count;
    int party;           /* from context_party */
    const float *vector; /* for the engine; NULL in training */
    float *ngram_sum;    /* likewise, for context_add_ngrams, which fills it at first need */
} ContextTurn;

/* A turn among those of its call that are in reach and have tokens. All zeros is a row that stands alone. */
typedef struct {
    const ContextTurn *own;
    int before, after; /* how many lie on each side of it */
} CallView;

/* Training hides some of a call, so that the model also serves logs that lack it. */
typedef enum { SIGHT_WHOLE_CALL, SIGHT_PAST, SIGHT_OWN_PARTY, SIGHT_NO_CALL } CallSight;

static inline bool context_is_empty(CallView context) {
    return context.before + context.after == 0;
}

static inline int context_party(Str name) {
    return name.size > 0 ? (int)(str_hash(name, 0) >> 33) : NONE;
}

/* Both leave their results in `arena`. */
ContextTurn context_turn(const Model *model, const Text *text, int party, Arena *arena);
void context_turn_add_vector(ContextTurn *turn, const Model *model, Arena *arena);

CallView context_of(const Model *model, const ContextTurn *turns, int count, int own);

/* Lists a part's turns, and returns how many it has. */
int context_part(CallView context, CallSight sight, ContextPart part,
                 const ContextTurn *turns[CONTEXT_LIMIT]);

/* For the linear model, three bags: the words of PREVIOUS, of NEXT, and of all the turns around. */
Bags context_neighbours(CallView context, Arena *arena);

/* Adds the linear model's terms for those bags. */
void context_add_ngrams(float *logits, int intents, CallView context, NgramScorer *scorer, Arena *arena);

/* The parts' vectors side by side, from those of the turns. */
void context_vector(float *vector, CallView context, int width);

#endif
