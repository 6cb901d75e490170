#include "job/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"

enum { OPEN_LIMIT = 64 };

typedef struct {
    int journal, descriptor;
    char *path; /* NULL while the slot is free */
} OpenFile;

struct Journal {
    const Par *par;
    char *folder;
    Buffer attempt; /* names this run's files */
    OpenFile own;   /* created at the first append */
    int64_t written;
    Buffer bytes;
    VECTOR(Record) records; /* this rank's; once shared, everyone's */
    OpenFile reading[OPEN_LIMIT];
};

static char *journal_path(const Journal *journal, int rank) {
    return str_format("%s/%.*s-%d.journal", journal->folder, STR_ARGS(buffer_str(&journal->attempt)), rank);
}

static bool close_file(OpenFile *file) {
    const bool closed = file->path == NULL || file->descriptor < 0 || close(file->descriptor) == 0;
    free(file->path);
    file->path = NULL;
    return closed;
}

static void destroy(Journal *journal) {
    VECTOR_FREE(journal->attempt);
    VECTOR_FREE(journal->bytes);
    VECTOR_FREE(journal->records);
    free(journal->folder);
    free(journal);
}

Journal *journal_open(const char *output, const Par *par, Error *error) {
    Journal *journal = NEW(Journal);
    const char *name = path_name(output);
    journal->par = par;
    journal->folder = str_format("%.*s.%s.work", (int)(name - output), output, name);
    buffer_printf(&journal->attempt, "%lld-%ld", (long long)time(NULL), (long)getpid());
    par_broadcast(par, &journal->attempt);
    const bool made = par_rank(par) != 0 || mkdir(journal->folder, 0777) == 0 || errno == EEXIST ||
                      FAIL_FILE(error, "create the folder", journal->folder);
    if (par_agree(par, made, error))
        return journal;
    destroy(journal);
    return NULL;
}

void journal_close(Journal *journal) {
    if (journal == NULL)
        return;
    Error unused;
    close_file(&journal->own);
    for (int i = 0; i < OPEN_LIMIT; i++)
        close_file(&journal->reading[i]);
    par_agree(journal->par, true, &unused); /* every rank has stopped reading */
    char *path = journal_path(journal, par_rank(journal->par));
    unlink(path);
    free(path);
    par_agree(journal->par, true, &unused);
    if (par_rank(journal->par) == 0)
        rmdir(journal->folder);
    destroy(journal);
}

bool journal_append(Journal *journal, int64_t unit, const Block *block, Error *error) {
    OpenFile *own = &journal->own;
    if (own->path == NULL) {
        own->path = journal_path(journal, par_rank(journal->par));
        own->descriptor = open(own->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (own->descriptor < 0)
            return FAIL_FILE(error, "write", own->path);
    }
    Record record = {.unit = unit, .offset = journal->written, .journal = par_rank(journal->par)};
    journal->bytes.count = 0;
    for (int column = 0; column < COLUMN_COUNT; column++) {
        record.bytes[column] = (uint32_t)block->columns[column].count;
        buffer_append(&journal->bytes, buffer_str(&block->columns[column]));
    }
    journal->written += (int64_t)journal->bytes.count;
    VECTOR_PUSH(journal->records, record);
    return file_write_all(own->descriptor, buffer_str(&journal->bytes), own->path, error);
}

/* On NFS, closing is what makes the bytes visible to other nodes, and what reports a full disk. */
const Record *journal_share(Journal *journal, int64_t units, Error *error) {
    if (!par_agree(journal->par, close_file(&journal->own) || FAIL_FILE(error, "write in", journal->folder),
                   error))
        return NULL;
    Buffer *all = &journal->bytes;
    par_gather(journal->par,
               (Str){(const char *)journal->records.items, journal->records.count * sizeof(Record)}, all);
    VECTOR_ZERO(journal->records, units);
    for (size_t offset = 0; offset < all->count; offset += sizeof(Record)) {
        Record record;
        memcpy(&record, all->items + offset, sizeof record);
        journal->records.items[record.unit] = record;
    }
    VECTOR_FREE(*all);
    return journal->records.items;
}

bool journal_read(Journal *journal, const Record *record, Column column, size_t start, size_t size,
                  void *bytes, Error *error) {
    OpenFile *file = &journal->reading[record->journal % OPEN_LIMIT];
    if (file->path == NULL || file->journal != record->journal) {
        close_file(file);
        file->journal = record->journal;
        file->path = journal_path(journal, record->journal);
        file->descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
        if (file->descriptor < 0)
            return FAIL(error, "cannot read %s: %s; the output must be on a file system that all nodes share",
                        file->path, strerror(errno));
    }
    int64_t offset = record->offset + (int64_t)start;
    for (Column before = 0; before < column; before++)
        offset += record->bytes[before];
    return file_read_at(file->descriptor, bytes, size, offset, file->path, error);
}
