/* What every unit test includes: cmocka with its prerequisites, and a scratch directory. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <string.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* cmocka's own assert_float_equal has only single precision. */
#define assert_near(actual, expected, tolerance)                                       \
	do {                                                                           \
		double actual_ = (actual), expected_ = (expected);                     \
		if (!(fabs(actual_ - expected_) <= (tolerance)))                       \
			fail_msg("%s is %.9g, not %.9g", #actual, actual_, expected_); \
	} while (0)

#define assert_contains(text, part)                                          \
	do {                                                                 \
		if (!strstr(text, part))                                     \
			fail_msg("\"%s\" does not hold \"%s\"", text, part); \
	} while (0)

/* Runs the test inside a new, empty working directory, which is removed afterwards. */
#define scratch_test(name) cmocka_unit_test_setup_teardown(name, scratch_enter, scratch_leave)
int scratch_enter(void **state);
int scratch_leave(void **state);

/* Writes a file, making the directories above it. Returns `path`. */
const char *scratch_write(const char *path, const char *text);
const char *scratch_write_bytes(const char *path, const void *bytes, size_t size);

void assert_file(const char *path, const char *expected);
