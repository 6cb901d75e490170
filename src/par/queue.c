/* Task r goes to rank r without a message. From then on a rank asks for its next task as it starts
 * one, so the answer is waiting when it finishes. Plain sends are used because a one-sided counter
 * stalls across TCP. */
#include "par/world.h"

enum { NO_TASK = -1, REQUEST_FINISHED = 0, REQUEST_CANCELLED, REQUEST_FIELDS };

struct ParQueue {
    const Par *par;
    int64_t count;
    int64_t next;     /* on rank 0, the first task not yet given out */
    int64_t finished; /* on rank 0 the total, elsewhere what is not yet reported */
    int active;       /* on rank 0, the ranks that will ask again */
    bool started, cancelled;
};

ParQueue *par_queue_create(const Par *par, int64_t count) {
    ParQueue *queue = NEW(ParQueue);
    const int starters = (int)MIN(par_size(par), count);
    *queue = (ParQueue){.par = par, .count = count, .next = starters, .active = MAX(starters - 1, 0)};
    return queue;
}

void par_queue_destroy(ParQueue *queue) {
    free(queue);
}

static int64_t take_task(ParQueue *queue) {
    return queue->cancelled || queue->next >= queue->count ? NO_TASK : queue->next++;
}

static void answer_request(ParQueue *queue) {
    int64_t request[REQUEST_FIELDS];
    MPI_Status status;
    MPI_Recv(request, REQUEST_FIELDS, MPI_INT64_T, MPI_ANY_SOURCE, TAG_REQUEST, queue->par->communicator,
             &status);
    queue->finished += request[REQUEST_FINISHED];
    queue->cancelled |= request[REQUEST_CANCELLED] != 0;
    const int64_t task = take_task(queue);
    queue->active -= task == NO_TASK;
    MPI_Send(&task, 1, MPI_INT64_T, status.MPI_SOURCE, TAG_TASK, queue->par->communicator);
}

int64_t par_queue_serve(ParQueue *queue, int64_t finished) {
    queue->finished += finished;
    while (par_rank(queue->par) == 0 && queue->active > 0) {
        int waiting = 0;
        MPI_Iprobe(MPI_ANY_SOURCE, TAG_REQUEST, queue->par->communicator, &waiting, MPI_STATUS_IGNORE);
        if (!waiting)
            break;
        answer_request(queue);
    }
    return queue->finished;
}

static int64_t next_for_leader(ParQueue *queue) {
    par_queue_serve(queue, 0);
    const int64_t task = queue->started || queue->count == 0 ? take_task(queue) : 0;
    while (task == NO_TASK && queue->active > 0)
        answer_request(queue);
    return task;
}

static int64_t next_for_worker(ParQueue *queue) {
    const Par *par = queue->par;
    int64_t task = par->rank < queue->count ? par->rank : NO_TASK;
    if (queue->started)
        MPI_Recv(&task, 1, MPI_INT64_T, 0, TAG_TASK, par->communicator, MPI_STATUS_IGNORE);
    if (task != NO_TASK) {
        const int64_t request[REQUEST_FIELDS] = {queue->finished, queue->cancelled};
        MPI_Send(request, REQUEST_FIELDS, MPI_INT64_T, 0, TAG_REQUEST, par->communicator);
        queue->finished = 0;
    }
    return task;
}

bool par_queue_next(ParQueue *queue, int64_t *task) {
    do {
        *task = par_rank(queue->par) == 0 ? next_for_leader(queue) : next_for_worker(queue);
        queue->started = true;
    } while (*task != NO_TASK && queue->cancelled);
    return *task != NO_TASK;
}

void par_queue_cancel(ParQueue *queue) {
    queue->cancelled = true;
}
