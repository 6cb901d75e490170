/* Bytes from any rank to any other, where most pairs of ranks have nothing to say. */
#include "par/world.h"

enum { PIECE_BYTES = 1 << 30 }; /* MPI counts are ints */

/* No rank learns its count until all have given theirs, so a piece of the next exchange cannot come early. */
static int count_incoming(const Par *par, const Buffer *bags) {
    int *pieces = NEW_ARRAY(int, par->size);
    int count = 0;
    for (int rank = 0; rank < par->size; rank++)
        pieces[rank] = rank != par->rank ? (int)DIVIDE_UP(bags[rank].count, PIECE_BYTES) : 0;
    MPI_Reduce_scatter_block(pieces, &count, 1, MPI_INT, MPI_SUM, par->communicator);
    free(pieces);
    return count;
}

/* Replaces each other rank's bag by the one that it has for this rank. */
static void swap_bags(const Par *par, Buffer *bags) {
    VECTOR(MPI_Request) requests = {0};
    Buffer *received = par_bags(par);
    const int count = count_incoming(par, bags);
    for (int rank = 0; rank < par->size; rank++)
        for (size_t done = 0; rank != par->rank && done < bags[rank].count; done += PIECE_BYTES) {
            VECTOR_PUSH(requests, MPI_REQUEST_NULL);
            MPI_Isend(bags[rank].items + done, (int)MIN(bags[rank].count - done, PIECE_BYTES), MPI_BYTE, rank,
                      TAG_BAG, par->communicator, &VECTOR_LAST(requests));
        }
    for (int i = 0; i < count; i++) {
        MPI_Status status;
        MPI_Probe(MPI_ANY_SOURCE, TAG_BAG, par->communicator, &status);
        Buffer *bag = &received[status.MPI_SOURCE];
        const int size = par_message_size(&status);
        VECTOR_RESIZE(*bag, bag->count + (size_t)size);
        MPI_Recv(bag->items + bag->count - size, size, MPI_BYTE, status.MPI_SOURCE, TAG_BAG,
                 par->communicator, MPI_STATUS_IGNORE);
    }
    MPI_Waitall((int)requests.count, requests.items, MPI_STATUSES_IGNORE);
    for (int rank = 0; rank < par->size; rank++)
        if (rank != par->rank) {
            VECTOR_FREE(bags[rank]);
            bags[rank] = received[rank];
        }
    free(received);
    VECTOR_FREE(requests);
}

void par_exchange(const Par *par, Buffer *bags, Buffer *incoming) {
    if (par != NULL)
        swap_bags(par, bags);
    VECTOR_FREE(*incoming);
    *incoming = bags[0];
    for (int rank = 1; rank < par_size(par); rank++) {
        buffer_append(incoming, buffer_str(&bags[rank]));
        VECTOR_FREE(bags[rank]);
    }
    free(bags);
}

void par_collect(const Par *par, Buffer *bytes) {
    Buffer *bags = par_bags(par);
    bags[0] = *bytes;
    *bytes = (Buffer){0};
    par_exchange(par, bags, bytes);
}
