/* Private to this module. */
#ifndef RETAG_PAR_WORLD_H
#define RETAG_PAR_WORLD_H

#define OMPI_SKIP_MPICXX
#include <mpi.h>

#include "par/par.h"

struct Par {
    MPI_Comm communicator;
    int rank, size;
};

enum { TAG_REQUEST = 1, TAG_TASK, TAG_BAG };

static inline int par_message_size(MPI_Status *status) {
    int size = 0;
    MPI_Get_count(status, MPI_BYTE, &size);
    return size;
}

#endif
