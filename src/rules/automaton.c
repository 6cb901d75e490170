#include "rules/automaton.h"

/* The start is state 0. */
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
        for (size_t i = 0; i < string.size; i++)
            if (automaton->classes[(unsigned char)string.data[i]] == 0)
                automaton->classes[(unsigned char)string.data[i]] = (uint8_t)automaton->class_count++;
    }
    add_state(automaton);
    for (int id = 0; id < dict_count(strings); id++)
        add_string(automaton, dict_key(strings, id), id);
    link_suffixes(automaton);
}

void automaton_scan(const Automaton *automaton, Str text, IntVector *found) {
    found->count = 0;
    for (int i = 0, state = 0; (size_t)i < text.size; i++) {
        state = automaton_step(automaton, state, text.data[i]);
        for (int end = automaton->output.items[state]; end != 0; end = automaton->shorter.items[end])
            VECTOR_PUSH(*found, automaton->string.items[end]);
    }
}

void automaton_free(Automaton *automaton) {
    VECTOR_FREE(automaton->next);
    VECTOR_FREE(automaton->string);
    VECTOR_FREE(automaton->output);
    VECTOR_FREE(automaton->shorter);
}
