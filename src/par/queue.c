/* Task r goes to rank r unasked. From then on a rank asks for its next task as it starts one, so the answer
 * is waiting when it finishes; an empty answer ends its work. Plain sends are used because a one-sided
 * counter stalls across TCP. */
#include "par/world.h"

enum { REQUEST_FINISHED, REQUEST_CANCELLED, REQUEST_FIELDS };

/* A task on its way: its size, and then its bytes. No rank waits for either while it has work. */
typedef struct {
    Buffer bytes;
    MPI_Request requests[2];
    int open; /* how many of those have been made */
} TaskInTransit;

struct ParQueue {
    const Par *par;
    TaskWriter *write;
    void *context;
    int64_t count;
    int64_t next;            /* on rank 0, the first task not yet given out */
    int64_t finished;        /* on rank 0 the total, elsewhere what is not yet reported */
    int active;              /* on rank 0, the ranks that will ask again */
    TaskInTransit *transits; /* on rank 0 by rank; elsewhere one */
    size_t coming;           /* elsewhere, the size of that one */
    Buffer task;
    bool started, cancelled;
};

static void finish_transit(TaskInTransit *transit) {
    if (transit->open > 0)
        MPI_Waitall(transit->open, transit->requests, MPI_STATUSES_IGNORE);
    transit->open = 0;
}

static bool take_task(ParQueue *queue, Buffer *bytes) {
    bytes->count = 0;
    if (!queue->cancelled && queue->next < queue->count)
        queue->write(queue->context, queue->next++, bytes);
    return bytes->count > 0;
}

static void send_task(ParQueue *queue, int rank) {
    TaskInTransit *transit = &queue->transits[rank];
    finish_transit(transit);
    queue->active -= !take_task(queue, &transit->bytes);
    MPI_Isend(&transit->bytes.count, sizeof transit->bytes.count, MPI_BYTE, rank, TAG_TASK_SIZE,
              queue->par->communicator, &transit->requests[transit->open++]);
    MPI_Isend(transit->bytes.items, (int)transit->bytes.count, MPI_BYTE, rank, TAG_TASK,
              queue->par->communicator, &transit->requests[transit->open++]);
}

static int count_transits(const ParQueue *queue) {
    return par_rank(queue->par) == 0 ? par_size(queue->par) : 1;
}

ParQueue *par_queue_create(const Par *par, int64_t count, TaskWriter *write, void *context) {
    ParQueue *queue = NEW(ParQueue);
    *queue = (ParQueue){par, write, context, count, .active = par_size(par) - 1};
    queue->transits = NEW_ARRAY(TaskInTransit, count_transits(queue));
    take_task(queue, &queue->task);
    for (int rank = 1; rank < count_transits(queue); rank++)
        send_task(queue, rank);
    return queue;
}

void par_queue_destroy(ParQueue *queue) {
    for (int i = 0; i < count_transits(queue); i++) {
        finish_transit(&queue->transits[i]);
        VECTOR_FREE(queue->transits[i].bytes);
    }
    free(queue->transits);
    VECTOR_FREE(queue->task);
    free(queue);
}

static void answer_request(ParQueue *queue) {
    int64_t request[REQUEST_FIELDS];
    MPI_Status status;
    MPI_Recv(request, REQUEST_FIELDS, MPI_INT64_T, MPI_ANY_SOURCE, TAG_REQUEST, queue->par->communicator,
             &status);
    queue->finished += request[REQUEST_FINISHED];
    queue->cancelled |= request[REQUEST_CANCELLED] != 0;
    send_task(queue, status.MPI_SOURCE);
}

/* Takes the next task's transit a stage further, if it can or is to wait. */
static void expect_task(ParQueue *queue, bool wait) {
    TaskInTransit *transit = queue->transits;
    if (transit->open == 0)
        MPI_Irecv(&queue->coming, sizeof queue->coming, MPI_BYTE, 0, TAG_TASK_SIZE, queue->par->communicator,
                  &transit->requests[transit->open++]);
    int arrived = 1;
    if (wait)
        MPI_Wait(&transit->requests[transit->open - 1], MPI_STATUS_IGNORE);
    else
        MPI_Test(&transit->requests[transit->open - 1], &arrived, MPI_STATUS_IGNORE);
    if (!arrived || transit->open > 1)
        return;
    VECTOR_RESIZE(transit->bytes, queue->coming);
    MPI_Irecv(transit->bytes.items, (int)queue->coming, MPI_BYTE, 0, TAG_TASK, queue->par->communicator,
              &transit->requests[transit->open++]);
}

int64_t par_queue_serve(ParQueue *queue, int64_t finished) {
    queue->finished += finished;
    if (par_rank(queue->par) != 0)
        expect_task(queue, false);
    while (par_rank(queue->par) == 0 && queue->active > 0) {
        int waiting = 0;
        MPI_Iprobe(MPI_ANY_SOURCE, TAG_REQUEST, queue->par->communicator, &waiting, MPI_STATUS_IGNORE);
        if (!waiting)
            break;
        answer_request(queue);
    }
    return queue->finished;
}

static void next_for_leader(ParQueue *queue) {
    par_queue_serve(queue, 0);
    if (queue->started)
        take_task(queue, &queue->task);
    while (queue->task.count == 0 && queue->active > 0)
        answer_request(queue);
}

static void next_for_worker(ParQueue *queue) {
    const Buffer spare = queue->task;
    expect_task(queue, true);
    finish_transit(queue->transits);
    queue->task = queue->transits->bytes;
    queue->transits->bytes = spare;
    if (queue->task.count > 0) {
        const int64_t request[REQUEST_FIELDS] = {queue->finished, queue->cancelled};
        MPI_Send(request, REQUEST_FIELDS, MPI_INT64_T, 0, TAG_REQUEST, queue->par->communicator);
        queue->finished = 0;
    }
}

bool par_queue_next(ParQueue *queue, Str *task) {
    do {
        (par_rank(queue->par) == 0 ? next_for_leader : next_for_worker)(queue);
        queue->started = true;
    } while (queue->task.count > 0 && queue->cancelled);
    *task = buffer_str(&queue->task);
    return task->size > 0;
}

void par_queue_cancel(ParQueue *queue) {
    queue->cancelled = true;
}
