#include <assert.h>
#include <limits.h>
#include <unistd.h>

#include "base/log.h"
#include "par/world.h"

static int64_t variable(const char *name) {
    int64_t value = 0;
    return str_to_integer(str_from(getenv(name)), &value) ? value : 0;
}

/* A command that is typed in a shell from `srun --pty` inherits the variables of the step's first task,
 * though no other task runs it. A wrapper script's child does too, but then the task has a process manager to
 * reach and, since only --pty makes it a session's leader, leads no session. */
bool par_is_in_step_shell(void) {
    const pid_t task = (pid_t)variable("SLURM_TASK_PID");
    const bool managed = getenv("PMIX_RANK") != NULL || getenv("PMI_SIZE") != NULL;
    return getenv("SLURM_STEP_NUM_TASKS") != NULL && variable("SLURM_PROCID") == 0 && task != getpid() &&
           (!managed || (getenv("SLURM_PTY_PORT") != NULL && getsid(task) == task));
}

/* The number of processes that the launcher started, or 0 without one. A batch script's own
 * commands are not in a job step, so they count as unlaunched. */
static int64_t launched_processes(void) {
    const int64_t by_mpirun = variable("OMPI_COMM_WORLD_SIZE");
    if (by_mpirun > 0 || par_is_in_step_shell())
        return by_mpirun;
    return variable(getenv("PMI_SIZE") != NULL ? "PMI_SIZE" : "SLURM_STEP_NUM_TASKS");
}

bool par_was_launched(void) {
    return launched_processes() > 0;
}

/* Open MPI 4 aborts inside MPI_Init in that case, so the remedy has to come first. */
static void warn_of_missing_pmix(void) {
    if (str_is(str_from(getenv("SLURM_PROCID")), "0") && getenv("PMIX_RANK") == NULL &&
        getenv("OMPI_COMM_WORLD_SIZE") == NULL && getenv("PMI_SIZE") == NULL)
        log_warning(
            "srun started retag without PMIx; if MPI fails to start, use `srun --mpi=pmix`, or mpirun");
}

bool par_start(Par **par, Error *error) {
    const int64_t launched = launched_processes();
    *par = NULL;
    if (launched <= 1)
        return true;
    int provided = 0;
    warn_of_missing_pmix();
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided); /* for the watchdog */
    Par *world = *par = NEW(Par);
    world->communicator = MPI_COMM_WORLD;
    MPI_Comm_rank(world->communicator, &world->rank);
    MPI_Comm_size(world->communicator, &world->size);
    if (world->size != launched)
        return FAIL(error,
                    "the launcher started %d copies of retag, but MPI joined only %d, so each would do the "
                    "whole job; use `srun --mpi=pmix`, or the mpirun of the MPI that retag was built with",
                    (int)launched, world->size);
    return true;
}

void par_stop(Par *par) {
    if (par == NULL)
        return;
    MPI_Barrier(par->communicator); /* Open MPI 4.1 is reported to crash in MPI_Finalize without one */
    MPI_Finalize();
    free(par);
}

int par_rank(const Par *par) {
    return par != NULL ? par->rank : 0;
}

int par_size(const Par *par) {
    return par != NULL ? par->size : 1;
}

bool par_agree(const Par *par, bool ok, Error *error) {
    if (par == NULL)
        return ok;
    int failed = ok ? par->size : par->rank;
    MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MIN, par->communicator);
    if (failed < par->size)
        MPI_Bcast(error, sizeof *error, MPI_BYTE, failed, par->communicator);
    return failed == par->size;
}

/* Each waking costs CPU time, so naps grow with the wait. */
void par_rest(const Par *par) {
    enum { SHORTEST_NAP = 100, LONGEST_NAP = 2000 }; /* microseconds */
    MPI_Request request;
    if (par == NULL)
        return;
    MPI_Ibarrier(par->communicator, &request);
    for (int done = 0, nap = SHORTEST_NAP; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;
         nap = MIN(nap + nap / 8, LONGEST_NAP))
        usleep((useconds_t)nap);
}

enum { MESSAGE_LIMIT = 1 << 27 }; /* items; MPI counts are ints */

void par_sum(const Par *par, int64_t *values, size_t count) {
    for (size_t done = 0; par != NULL && done < count; done += MESSAGE_LIMIT)
        MPI_Allreduce(MPI_IN_PLACE, values + done, (int)MIN(count - done, MESSAGE_LIMIT), MPI_INT64_T,
                      MPI_SUM, par->communicator);
}

void par_sum_pair(const Par *par, float *values, size_t count) {
    for (size_t done = 0; par != NULL && done < count; done += MESSAGE_LIMIT)
        MPI_Allreduce(MPI_IN_PLACE, values + done, (int)MIN(count - done, MESSAGE_LIMIT), MPI_FLOAT, MPI_SUM,
                      par->communicator);
}

void par_union(const Par *par, uint64_t *bits, int count) {
    if (par != NULL)
        MPI_Allreduce(MPI_IN_PLACE, bits, count, MPI_UINT64_T, MPI_BOR, par->communicator);
}

void par_broadcast(const Par *par, Buffer *bytes) {
    if (par == NULL)
        return;
    uint64_t size = bytes->count;
    MPI_Bcast(&size, 1, MPI_UINT64_T, 0, par->communicator);
    VECTOR_RESIZE(*bytes, size);
    for (size_t done = 0; done < size; done += MESSAGE_LIMIT)
        MPI_Bcast(bytes->items + done, (int)MIN(size - done, MESSAGE_LIMIT), MPI_BYTE, 0, par->communicator);
}

void par_broadcast_strings(const Par *par, StrVector *strings, Arena *arena) {
    Buffer joined = {0};
    for (size_t i = 0; i < strings->count; i++) {
        buffer_append(&joined, strings->items[i]);
        buffer_push(&joined, '\0');
    }
    par_broadcast(par, &joined);
    strings->count = 0;
    for (Str rest = arena_keep(arena, &joined), string;
         rest.size > 0 && str_next_piece(&rest, '\0', &string);)
        VECTOR_PUSH(*strings, string);
}

bool par_is_as_first(const Par *par, Str bytes) {
    Buffer first = {0};
    buffer_append(&first, bytes);
    par_broadcast(par, &first);
    const bool same = str_equal(buffer_str(&first), bytes);
    VECTOR_FREE(first);
    return same;
}

static size_t lay_out(const int *sizes, int *offsets, int count) {
    size_t total = 0;
    for (int rank = 0; rank < count; total += (size_t)sizes[rank++])
        offsets[rank] = (int)total;
    assert(total <= INT_MAX);
    return total;
}

void par_gather(const Par *par, Str mine, Buffer *all) {
    all->count = 0;
    if (par == NULL) {
        buffer_append(all, mine);
        return;
    }
    int *sizes = NEW_ARRAY(int, 2 * par->size);
    int *offsets = sizes + par->size;
    const int size = (int)mine.size;
    MPI_Allgather(&size, 1, MPI_INT, sizes, 1, MPI_INT, par->communicator);
    const size_t total = lay_out(sizes, offsets, par->size);
    VECTOR_RESIZE(*all, total);
    MPI_Allgatherv(mine.data, size, MPI_BYTE, all->items, sizes, offsets, MPI_BYTE, par->communicator);
    free(sizes);
}
