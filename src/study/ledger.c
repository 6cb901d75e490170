#include "study/ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"

typedef struct {
    SweepOutcome outcome;
    uint64_t checksum;
} LedgerEntry;

static uint64_t outcome_checksum(const SweepOutcome *outcome, uint64_t key) {
    return str_hash((Str){(const char *)outcome, sizeof *outcome}, key);
}

static char *entry_path(const Ledger *ledger, uint64_t key) {
    return str_format("%s/%016" PRIx64 ".cell", ledger->folder, key);
}

static char *claim_path(const Ledger *ledger, uint64_t key) {
    return str_format("%s/%016" PRIx64 ".%" PRIx64 ".claim", ledger->folder, key, (uint64_t)ledger->run);
}

bool ledger_open(Ledger *ledger, const char *folder, const Par *par, Error *error) {
    const bool leader = par_rank(par) == 0;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    *ledger = (Ledger){folder, par, leader ? (int64_t)now.tv_sec * 1000000000 + now.tv_nsec : 0};
    par_sum(par, &ledger->run, 1);
    char *probe = entry_path(ledger, (uint64_t)ledger->run);
    const bool ok = par_agree(par, !leader || file_prepare_output(probe, error), error);
    free(probe);
    return ok;
}

bool ledger_find(const Ledger *ledger, uint64_t key, SweepOutcome *outcome) {
    char *path = entry_path(ledger, key);
    Buffer bytes = {0};
    LedgerEntry entry = {0};
    Error ignored;
    const bool read = file_read(path, sizeof entry, &bytes, &ignored) && bytes.count == sizeof entry;
    memory_copy(&entry, bytes.items, read ? sizeof entry : 0);
    VECTOR_FREE(bytes);
    free(path);
    *outcome = entry.outcome;
    return read && entry.checksum == outcome_checksum(outcome, key);
}

bool ledger_add(const Ledger *ledger, uint64_t key, const SweepOutcome *outcome, Error *error) {
    const LedgerEntry entry = {*outcome, outcome_checksum(outcome, key)};
    const Str bytes = {(const char *)&entry, sizeof entry};
    char *path = entry_path(ledger, key);
    Draft draft;
    const bool ok = draft_open(&draft, path, error) &&
                    draft_finish(&draft, file_write_all(draft.descriptor, bytes, path, error), error);
    free(path);
    return ok;
}

bool ledger_claim(const Ledger *ledger, uint64_t key, bool *won, Error *error) {
    *won = true;
    if (par_size(ledger->par) == 1)
        return true;
    char *path = claim_path(ledger, key);
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    *won = descriptor >= 0;
    const bool ok = *won || errno == EEXIST || FAIL_FILE(error, "write", path);
    if (*won)
        close(descriptor);
    free(path);
    return ok;
}

void ledger_release(const Ledger *ledger, uint64_t key) {
    char *path = claim_path(ledger, key);
    if (par_size(ledger->par) > 1)
        unlink(path);
    free(path);
}
