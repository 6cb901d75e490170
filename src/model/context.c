#include "model/context.h"

#include "nn/layers.h"
#include "nn/row_sum.h"

#include <math.h>

ContextTurn context_turn(const Model *model, const Text *text, int party, Arena *arena) {
    int *words = ARENA_ARRAY(arena, int, text_length(text));
    int count = 0;
    for (int token = 0; token < text_length(text); token++) {
        words[count] = dict_find(&model->context_words, text_key(text, token));
        count += words[count] != NONE;
    }
    return (ContextTurn){words, count, party, NULL, NULL};
}

void context_turn_add_vector(ContextTurn *turn, const Model *model, Arena *arena) {
    const Matrix table = matrix_rows(model_matrix(model, model->weights.words), model_context_row(model, 0),
                                     dict_count(&model->context_words));
    float *vector = ARENA_ARRAY(arena, float, table.columns);
    nn_max_of_rows(vector, table, turn->words, turn->count);
    turn->ngram_sum = ARENA_ARRAY(arena, float, dict_count(&model->intents) + 1);
    turn->ngram_sum[0] = NAN;
    turn->vector = vector;
}

CallView context_of(const Model *model, const ContextTurn *turns, int count, int own) {
    const int reach = model->settings.context;
    return (CallView){turns + own, MIN(own, reach), MIN(count - 1 - own, reach)};
}

int context_part(CallView context, CallSight sight, ContextPart part,
                 const ContextTurn *turns[CONTEXT_LIMIT]) {
    const bool ahead = part >= CONTEXT_NEXT;
    const int available = ahead ? context.after : context.before;
    int count = 0;
    int nearest = NONE;
    if (sight == SIGHT_NO_CALL || (sight == SIGHT_PAST && ahead))
        return 0;
    for (int distance = 1; distance <= available; distance++) {
        const ContextTurn *turn = context.own + (ahead ? distance : -distance);
        const bool other = turn->party != context.own->party;
        if (other && sight == SIGHT_OWN_PARTY)
            continue;
        nearest = other && nearest == NONE ? count : nearest;
        turns[count++] = turn;
    }
    if (count == 0)
        return 0;
    const bool single = part == CONTEXT_PREVIOUS || part == CONTEXT_NEXT;
    nearest = MAX(nearest, 0);
    if (single)
        turns[0] = turns[nearest];
    else
        turns[nearest] = turns[count - 1];
    return single ? 1 : count - 1;
}

static const ContextTurn *neighbour(CallView context, ContextPart part) {
    static const ContextTurn NOBODY = {0};
    const ContextTurn *turns[CONTEXT_LIMIT];
    return context_part(context, SIGHT_WHOLE_CALL, part, turns) > 0 ? turns[0] : &NOBODY;
}

Bags context_neighbours(CallView context, Arena *arena) {
    const ContextTurn *previous = neighbour(context, CONTEXT_PREVIOUS);
    const ContextTurn *next = neighbour(context, CONTEXT_NEXT);
    IntVector ids = {0};
    VECTOR_APPEND(ids, previous->words, previous->count);
    VECTOR_APPEND(ids, next->words, next->count);
    for (int place = -context.before; place <= context.after; place++)
        if (place != 0)
            VECTOR_APPEND(ids, context.own[place].words, context.own[place].count);
    const int starts[] = {0, previous->count, previous->count + next->count, (int)ids.count};
    const Bags bags = {arena_copy(arena, starts, COUNT_OF(starts), sizeof *starts), ARENA_VECTOR(arena, ids)};
    VECTOR_FREE(ids);
    return bags;
}

/* A turn lies around many others, so its own share of that bag is kept. */
void context_add_ngrams(float *logits, int intents, CallView context, NgramScorer *scorer, Arena *arena) {
    if (context_is_empty(context))
        return;
    float *sum = ARENA_ARRAY(arena, float, intents + 1);
    for (NgramKind kind = NGRAM_PREVIOUS; kind <= NGRAM_NEXT; kind++) {
        const ContextTurn *turn =
            neighbour(context, kind == NGRAM_PREVIOUS ? CONTEXT_PREVIOUS : CONTEXT_NEXT);
        ngram_scorer_sum_words(scorer, kind, turn->words, turn->count, sum);
        ngram_scorer_add_sum(scorer, sum, logits);
    }
    RowSum around;
    row_sum_start(&around, memset(sum, 0, (size_t)(intents + 1) * sizeof *sum), intents + 1);
    for (const ContextTurn *turn = context.own - context.before; turn <= context.own + context.after;
         turn++) {
        if (turn == context.own)
            continue;
        if (isnan(turn->ngram_sum[0]))
            ngram_scorer_sum_words(scorer, NGRAM_AROUND, turn->words, turn->count, turn->ngram_sum);
        row_sum_add(&around, turn->ngram_sum, 1);
    }
    row_sum_settle(&around);
    ngram_scorer_add_sum(scorer, sum, logits);
}

void context_vector(float *vector, CallView context, int width) {
    memset(vector, 0, (size_t)(CONTEXT_PARTS * width) * sizeof *vector);
    for (ContextPart part = 0; part < CONTEXT_PARTS; part++, vector += width) {
        const ContextTurn *turns[CONTEXT_LIMIT];
        const int count = context_part(context, SIGHT_WHOLE_CALL, part, turns);
        RowSum mean;
        row_sum_start(&mean, vector, width);
        for (int i = 0; i < count; i++)
            row_sum_add(&mean, turns[i]->vector, 1 / (float)count);
        row_sum_settle(&mean);
    }
}
