/* Bytes from any rank to any other, where most pairs of ranks have nothing to say. */
#include "par/world.h"

enum { PIECE_BYTES = 1 << 30 }; /* MPI counts are ints */

typedef VECTOR(MPI_Request) Requests;

/* No rank learns its count until all have given theirs, so a bag of the next exchange cannot come early. */
static int count_incoming(const Par *par, const Buffer *bags) {
    int *sends = NEW_ARRAY(int, par->size);
    int count = 0;
    for (int rank = 0; rank < par->size; rank++)
        sends[rank] = rank != par->rank && bags[rank].count > 0;
    MPI_Reduce_scatter_block(sends, &count, 1, MPI_INT, MPI_SUM, par->communicator);
    free(sends);
    return count;
}

static void start_sending(const Par *par, const void *bytes, size_t size, int rank, int tag,
                          Requests *requests) {
    for (size_t done = 0; done < size; done += PIECE_BYTES) {
        VECTOR_RESIZE(*requests, requests->count + 1);
        MPI_Isend((const char *)bytes + done, (int)MIN(size - done, PIECE_BYTES), MPI_BYTE, rank, tag,
                  par->communicator, &VECTOR_LAST(*requests));
    }
}

static void receive_bag(const Par *par, Buffer *received) {
    MPI_Status status;
    size_t size = 0;
    MPI_Recv(&size, sizeof size, MPI_BYTE, MPI_ANY_SOURCE, TAG_BAG_SIZE, par->communicator, &status);
    Buffer *bag = &received[status.MPI_SOURCE];
    VECTOR_RESIZE(*bag, size);
    for (size_t done = 0; done < size; done += PIECE_BYTES)
        MPI_Recv(bag->items + done, (int)MIN(size - done, PIECE_BYTES), MPI_BYTE, status.MPI_SOURCE, TAG_BAG,
                 par->communicator, MPI_STATUS_IGNORE);
}

/* Replaces each other rank's bag by the one that it has for this rank. */
static void swap_bags(const Par *par, Buffer *bags) {
    Requests requests = {0};
    Buffer *received = par_bags(par);
    const int count = count_incoming(par, bags);
    for (int rank = 0; rank < par->size; rank++)
        if (rank != par->rank && bags[rank].count > 0) {
            start_sending(par, &bags[rank].count, sizeof bags[rank].count, rank, TAG_BAG_SIZE, &requests);
            start_sending(par, bags[rank].items, bags[rank].count, rank, TAG_BAG, &requests);
        }
    for (int i = 0; i < count; i++)
        receive_bag(par, received);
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
