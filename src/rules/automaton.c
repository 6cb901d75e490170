#include "rules/automaton.h"

/* Until the automaton is finished, these are the states' numbers. The start is state 0. */
static int *transitions(const Automaton *automaton, int state) {
    return automaton->next.items + (size_t)state * automaton->class_count;
}

static inline int automaton_step(const Automaton *automaton, int state, char byte) {
    return transitions(automaton, state)[automaton->classes[(unsigned char)byte]];
}

static int add_state(Automaton *automaton) {
    for (size_t i = 0; i < automaton->class_count; i++)
        VECTOR_PUSH(automaton->next, 0);
    VECTOR_PUSH(automaton->string, NONE);
    return (int)automaton->string.count - 1;
}

static void add_string(Automaton *automaton, Str string, int id) {
    int state = 0;
    for (size_t i = 0; i < string.size; i++) {
        int next = automaton_step(automaton, state, string.data[i]);
        if (next == 0) {
            next = add_state(automaton);
            transitions(automaton, state)[automaton->classes[(unsigned char)string.data[i]]] = next;
        }
        state = next;
    }
    automaton->string.items[state] = id;
}

/* Breadth first, so a state's longest proper suffix is complete before the state itself. */
static void link_suffixes(Automaton *automaton) {
    const size_t states = automaton->string.count;
    int *suffix = NEW_ARRAY(int, states);
    int *queue = NEW_ARRAY(int, states);
    VECTOR_ZERO(automaton->output, states);
    VECTOR_ZERO(automaton->shorter, states);
    for (size_t head = 0, tail = 1; head < tail; head++) {
        const int state = queue[head];
        int *next = transitions(automaton, state);
        automaton->shorter.items[state] = automaton->output.items[suffix[state]];
        automaton->output.items[state] =
            automaton->string.items[state] != NONE ? state : automaton->shorter.items[state];
        for (size_t c = 0; c < automaton->class_count; c++) {
            const int fallback = state > 0 ? transitions(automaton, suffix[state])[c] : 0;
            if (next[c] == 0) {
                next[c] = fallback;
            } else {
                suffix[next[c]] = fallback;
                queue[tail++] = next[c];
            }
        }
    }
    free(suffix);
    free(queue);
}

void automaton_build(Automaton *automaton, const Dict *strings) {
    *automaton = (Automaton){.class_count = 1};
    for (int id = 0; id < dict_count(strings); id++) {
        const Str string = dict_key(strings, id);
        automaton->longest = MAX(automaton->longest, string.size);
        for (size_t i = 0; i < string.size; i++)
            if (automaton->classes[(unsigned char)string.data[i]] == 0)
                automaton->classes[(unsigned char)string.data[i]] = (uint8_t)automaton->class_count++;
    }
    add_state(automaton);
    for (int id = 0; id < dict_count(strings); id++)
        add_string(automaton, dict_key(strings, id), id);
    link_suffixes(automaton);
    for (int *next = automaton->next.items; next < automaton->next.items + automaton->next.count; next++)
        *next = 2 * *next * (int)automaton->class_count + (automaton->output.items[*next] != 0);
}

/* Each step waits for the memory of the one before, so several walks share the text. They overlap by the
 * longest string, and each reports only what lies beyond the one before. */
void automaton_scan(const Automaton *automaton, Str text, IntVector *ends) {
    enum { WALKS = 4 };
    const size_t stride = (text.size - MIN(text.size, automaton->longest)) / WALKS;
    const size_t steps = text.size - (WALKS - 1) * stride;
    const unsigned char *bytes = (const unsigned char *)text.data;
    const int *next = automaton->next.items;
    VECTOR_RESERVE(*ends, text.size + 1);
    int *found = ends->items;
    size_t count = 0;
    int places[WALKS] = {0};
    for (size_t i = 0; i < steps; i++) {
        const int is_new = i + stride >= steps;
        for (size_t walk = 0; walk < WALKS; walk++) {
            found[count] = places[walk] =
                next[(places[walk] >> 1) + automaton->classes[bytes[walk * stride + i]]];
            count += (size_t)(places[walk] & (walk == 0 ? 1 : is_new));
        }
    }
    for (size_t i = 0; i < count; i++)
        found[i] = automaton->output.items[(uint32_t)(found[i] >> 1) / (uint32_t)automaton->class_count];
    ends->count = count;
}

void automaton_free(Automaton *automaton) {
    VECTOR_FREE(automaton->next);
    VECTOR_FREE(automaton->string);
    VECTOR_FREE(automaton->output);
    VECTOR_FREE(automaton->shorter);
}
