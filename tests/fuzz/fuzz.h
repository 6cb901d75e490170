/* What the libFuzzer targets share. A form feed separates the parts of an input. */
#ifndef RETAG_TESTS_FUZZ_H
#define RETAG_TESTS_FUZZ_H

#include "base/str.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerInitialize(int *count, char ***arguments);

/* Each target defines this. `variant` is what follows the dot in the name that it was started under. */
void fuzz_one(Str input, const char *variant);

Str fuzz_next_part(Str *rest); /* empty once there is none */

/* Writes a file in a folder that is removed at exit. The path lasts until the next input. */
const char *fuzz_file(const char *name, Str content);

void fuzz_require(bool held, const char *condition);
#define REQUIRE(condition) fuzz_require(condition, #condition)

#endif
