/* CUnit, with tests that register themselves: TEST(suite, name) { CHECK(...); } */
#ifndef RETAG_TESTS_TEST_H
#define RETAG_TESTS_TEST_H

#include "base/str.h"

void test_register(const char *suite, const char *name, void (*run)(void));

#define TEST(suite, name)                                            \
    static void test_##name(void);                                   \
    __attribute__((constructor)) static void register_##name(void) { \
        test_register(#suite, #name, test_##name);                   \
    }                                                                \
    static void test_##name(void)

/* Each records a CUnit assertion and yields whether it held. A failure prints the values. */
bool test_check(bool held, const char *file, int line, const char *format, ...) PRINTF_LIKE(4);
bool test_check_text(Str actual, const char *expected, bool whole, const char *file, int line);
bool test_check_near(double actual, double expected, double tolerance, const char *file, int line);

#define CHECK(condition) test_check(condition, __FILE__, __LINE__, "%s", #condition)
#define CHECK_THAT(condition, ...) test_check(condition, __FILE__, __LINE__, __VA_ARGS__)
#define CHECK_TEXT(actual, expected) test_check_text(actual, expected, true, __FILE__, __LINE__)
#define CHECK_CONTAINS(actual, part) test_check_text(str_from(actual), part, false, __FILE__, __LINE__)
#define CHECK_NEAR(actual, expected, tolerance) \
    test_check_near(actual, expected, tolerance, __FILE__, __LINE__)
#define CHECK_EQUAL(actual, expected) CHECK_NEAR((double)(actual), (double)(expected), 0)

/* Ends the test unless the condition holds. */
#define REQUIRE(condition)                                       \
    do {                                                         \
        const bool held_ = (condition);                          \
        test_check(held_, __FILE__, __LINE__, "%s", #condition); \
        if (!held_)                                              \
            return;                                              \
    } while (0)

/* Writes a file in a folder that is removed after the run, and gives its path, which lasts as long. */
const char *test_file(const char *name, Str content);

/* The path of a file under $DATA. Without it, gives NULL and reports the test as skipped. */
const char *test_data(const char *name);

#endif
