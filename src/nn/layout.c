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
