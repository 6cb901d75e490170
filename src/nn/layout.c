#include "nn/layout.h"

#include <assert.h>

Layout layout_make(const int *lengths, int sentences, Arena *arena) {
    const int steps = sentences > 0 ? lengths[0] : 0;
    int *starts = ARENA_ZEROED(arena, int, steps + 1);
    for (int s = 0; s < sentences; s++)
        assert(lengths[s] > 0 && (s == 0 || lengths[s] <= lengths[s - 1]));
    for (int step = 0, running = sentences; step < steps; step++) {
        while (lengths[running - 1] <= step)
            running--;
        starts[step + 1] = starts[step] + running;
    }
    return (Layout){sentences, starts[steps], steps, lengths, starts};
}

/* A counting sort: every rank orders a whole training batch, which grows with the ranks. */
void order_longest_first(IntVector *order, const IntVector *lengths) {
    int longest = 0;
    for (size_t i = 0; i < lengths->count; i++)
        longest = MAX(longest, lengths->items[i]);
    VECTOR_ZERO(*order, lengths->count + (size_t)longest + 2);
    int *starts = order->items + lengths->count;
    for (size_t i = 0; i < lengths->count; i++)
        starts[longest - lengths->items[i] + 1]++;
    for (int i = 1; i <= longest; i++)
        starts[i] += starts[i - 1];
    for (size_t i = 0; i < lengths->count; i++)
        order->items[starts[longest - lengths->items[i]]++] = (int)i;
    order->count = lengths->count;
}
