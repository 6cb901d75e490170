/* INI text, for job files and presets. The packaged reader, inih, is no use here: it cuts lines at
 * 200 bytes, and does not report a section that is empty or repeats the last one's name. */
#ifndef RETAG_CONFIG_INI_H
#define RETAG_CONFIG_INI_H

#include "base/arena.h"

enum { INI_FILE_LIMIT = 16 << 20 };

/* `[key]`, or `key = value`. Both strings are NUL-terminated. */
typedef struct {
    bool is_section;
    Str key, value;
    int line;
} IniEntry;

/* All zeros is empty. */
typedef struct {
    VECTOR(IniEntry) entries;
    Arena arena;
} Ini;

/* A comment is a whole line that starts with # or ;. `origin` names the text in messages. */
bool ini_parse(Ini *ini, Str text, const char *origin, Error *error);
void ini_free(Ini *ini);

bool ini_key_is(Str key, const char *name); /* ignores case, and takes - and _ alike */
bool ini_to_switch(Str value, bool *on);    /* yes, on, true, 1 and their opposites */

#endif
