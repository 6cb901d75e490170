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

enum { TAG_REQUEST = 1, TAG_TASK_SIZE, TAG_TASK, TAG_BAG_SIZE, TAG_BAG };

#endif
