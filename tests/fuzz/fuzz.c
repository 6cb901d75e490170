#include "fuzz.h"

#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"

static char *folder;
static const char *variant = "";
static Arena paths;
static StrVector written;

static void remove_files(void) {
    for (size_t i = 0; i < written.count; i++)
        unlink(written.items[i].data);
    written.count = 0;
    arena_reset(&paths);
}

static void remove_folder(void) {
    rmdir(folder);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer's signature */
int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count;
    const char *temporary = getenv("TMPDIR");
    const char *dot = strchr(path_name((*arguments)[0]), '.');
    variant = dot != NULL ? dot + 1 : "";
    folder = str_format("%s/retag-fuzz-XXXXXX", temporary != NULL ? temporary : "/tmp");
    REQUIRE(mkdtemp(folder) != NULL);
    atexit(remove_folder);
    log_set_level(LOG_SILENT);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_one((Str){(const char *)data, size}, variant);
    remove_files();
    return 0;
}

Str fuzz_next_part(Str *rest) {
    Str part = STR("");
    str_next_piece(rest, '\f', &part);
    return part;
}

const char *fuzz_file(const char *name, Str content) {
    VECTOR_PUSH(written, arena_printf(&paths, "%s/%s", folder, name));
    FILE *file = fopen(VECTOR_LAST(written).data, "wb");
    REQUIRE(file != NULL);
    if (file != NULL) {
        REQUIRE(content.size == 0 || fwrite(content.data, content.size, 1, file) == 1);
        REQUIRE(fclose(file) == 0);
    }
    return VECTOR_LAST(written).data;
}

void fuzz_require(bool held, const char *condition) {
    if (held)
        return;
    fprintf(stderr, "not true: %s\n", condition);
    abort();
}
