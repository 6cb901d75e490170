/* Bytes that may be too many for memory. What does not fit goes to a nameless file in TMPDIR, which
 * disappears with the process however that ends. */
#ifndef RETAG_BASE_SPILL_H
#define RETAG_BASE_SPILL_H

#include "base/str.h"

/* All zeros is empty. */
typedef struct {
    int64_t size;
    Buffer tail; /* the last bytes, not yet in the file */
    bool has_file;
    int descriptor;
} Spill;

bool spill_append(Spill *spill, Str bytes, Error *error);
bool spill_read(const Spill *spill, void *bytes, size_t size, int64_t offset, Error *error);
void spill_free(Spill *spill);

const char *spill_folder(void);
int spill_open_file(Error *error); /* the descriptor of a new such file, or -1 */

#endif
