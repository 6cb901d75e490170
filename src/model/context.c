#include "model/context.h"

#include "nn/layers.h"
#include "nn/row_sum.h"

ContextTurn context_turn(const Model *model, const Text *text, int party, Arena *arena) {
    int *words = ARENA_ARRAY(arena, int, text_length(text));
    int count = 0;
    for (int token = 0; token < text_length(text); token++) {
        words[count] = dict_find(&model->context_words, text_key(text, token));
        count += words[count] != NONE;
    }
    return (ContextTurn){words, count, party, NULL};
}

void context_turn_add_vector(ContextTurn *turn, const Model *model, Arena *arena) {
    const Matrix table = matrix_rows(model_matrix(model, model->weights.words), model_context_row(model, 0),
                                     dict_count(&model->context_words));
    float *vector = ARENA_ARRAY(arena, float, table.columns);
    nn_max_of_rows(vector, table, turn->words, turn->count);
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

Bags context_neighbours(CallView context, Arena *arena) {
    static const ContextTurn NOBODY = {0};
    const ContextTurn *turns[CONTEXT_LIMIT];
    const ContextTurn *previous =
        context_part(context, SIGHT_WHOLE_CALL, CONTEXT_PREVIOUS, turns) > 0 ? turns[0] : &NOBODY;
    const ContextTurn *next =
        context_part(context, SIGHT_WHOLE_CALL, CONTEXT_NEXT, turns) > 0 ? turns[0] : &NOBODY;
    const int starts[] = {0, previous->count, previous->count + next->count};
    int *ids = ARENA_ARRAY(arena, int, starts[2]);
    memory_copy(ids, previous->words, (size_t)previous->count * sizeof *ids);
    memory_copy(ids + starts[1], next->words, (size_t)next->count * sizeof *ids);
    return (Bags){arena_copy(arena, starts, COUNT_OF(starts), sizeof *starts), ids};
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
