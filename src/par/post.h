/* Any number of letters between all ranks, in bounded memory: they travel in rounds. */
#ifndef RETAG_PAR_POST_H
#define RETAG_PAR_POST_H

#include "par/par.h"

typedef struct Post Post;

typedef struct {
    /* Sends some letters, a few megabytes at most, and clears `*more` once none are left. */
    bool (*write)(void *context, Post *post, bool *more, Error *error);
    bool (*read)(void *context, Str letter, Error *error);
    void *context;
} Correspondent;

/* The rank that gets a letter is its address modulo the number of ranks. */
void post_send(Post *post, uint64_t address, Str letter);

/* Collective. Runs rounds until no rank has more to write, or one fails. */
bool post_run(const Correspondent *correspondent, const Par *par, Error *error);

#endif
