/* Runs the unit tests. An argument picks those whose suite or name contains it. */
#include <CUnit/Basic.h>
#include <ftw.h>
#include <math.h>
#include <stdio.h>

#include "base/file.h"
#include "base/log.h"
#include "test.h"

typedef struct {
    const char *suite, *name;
    void (*run)(void);
} Test;

static VECTOR(Test) tests;
static Arena paths;
static char *folder;

void test_register(const char *suite, const char *name, void (*run)(void)) {
    VECTOR_PUSH(tests, (Test){suite, name, run});
}

bool test_check(bool held, const char *file, int line, const char *format, ...) {
    Buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    if (!held)
        buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    CU_assertImplementation(held, (unsigned)line, held ? "" : buffer_terminated(&message), file, "",
                            CU_FALSE);
    VECTOR_FREE(message);
    return held;
}

bool test_check_text(Str actual, const char *expected, bool whole, const char *file, int line) {
    const bool held = whole ? str_is(actual, expected) : str_search(actual, expected) < actual.size;
    return test_check(held, file, line, "got \"%.*s\", expected %s\"%s\"", STR_ARGS(actual),
                      whole ? "" : "it to contain ", expected);
}

bool test_check_near(double actual, double expected, double tolerance, const char *file, int line) {
    return test_check(fabs(actual - expected) <= tolerance, file, line, "got %.9g, expected %.9g within %g",
                      actual, expected, tolerance);
}

const char *test_file(const char *name, Str content) {
    const char *path = arena_printf(&paths, "%s/%s", folder, name).data;
    Error error = {0};
    Draft draft;
    const bool written =
        file_prepare_output(path, &error) && draft_open(&draft, path, &error) &&
        draft_finish(&draft, file_write_all(draft.descriptor, content, path, &error), &error);
    CHECK_THAT(written, "%s", error.message);
    return path;
}

const char *test_data(const char *name) {
    const char *data = getenv("DATA");
    const char *path = arena_printf(&paths, "%s/%s", data != NULL ? data : "", name).data;
    if (data != NULL && *data != '\0' && path_exists(path))
        return path;
    printf("skipped %s: it needs %s under DATA\n", CU_get_current_test()->pName, name);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

int main(int argc, char **argv) {
    const char *wanted = argc > 1 ? argv[1] : "";
    const char *temporary = getenv("TMPDIR");
    folder = str_format("%s/retag-unit-XXXXXX", temporary != NULL ? temporary : "/tmp");
    if (mkdtemp(folder) == NULL || CU_initialize_registry() != CUE_SUCCESS)
        return 1;
    log_set_level(LOG_SILENT);
    for (size_t i = 0; i < tests.count; i++) {
        const Test *test = &tests.items[i];
        if (strstr(test->suite, wanted) == NULL && strstr(test->name, wanted) == NULL)
            continue;
        CU_pSuite suite = CU_get_suite(test->suite);
        CU_add_test(suite != NULL ? suite : CU_add_suite(test->suite, NULL, NULL), test->name, test->run);
    }
    CU_basic_set_mode(CU_BRM_NORMAL);
    CU_basic_run_tests();
    const bool passed = CU_get_number_of_tests_run() > 0 && CU_get_number_of_failures() == 0;
    CU_cleanup_registry();
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return passed ? 0 : 1;
}
