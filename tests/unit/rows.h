/* Reading a file in a test. */
#ifndef RETAG_TESTS_ROWS_H
#define RETAG_TESTS_ROWS_H

#include "read/reader.h"
#include "test.h"

/* A line for each row, and one for an error:
 *     LINE [#id] [@intent] text, with [words](label) for a span [columns] [(repaired)]
 *     LINE rejected: reason
 *     error STATUS: message
 * The file's folder is left out. The text lasts until the next call. */
const char *rows_of(const char *name, Str content, ReadOptions options);

#define CHECK_ROWS(name, content, options, expected) \
    CHECK_TEXT(str_from(rows_of(name, STR(content), options)), expected)
#define CHECK_ROWS_HAVE(name, content, options, part) \
    CHECK_CONTAINS(rows_of(name, STR(content), options), part)

#define INPUT ((ReadOptions){0})
#define LABELLED ((ReadOptions){.labelled = true})
#define WITH(...) ((ReadOptions){__VA_ARGS__})

#endif
