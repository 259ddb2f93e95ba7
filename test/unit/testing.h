/* What every test needs: cmocka, and memory that lasts until the test ends. */
#ifndef TEST_TESTING_H
#define TEST_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/buffer.h"

/* Declares a test, and lists it in main. */
#define TEST(name) static void name(void **state __attribute__((unused)))
#define CASE(name) cmocka_unit_test_teardown(name, clear_scratch)

#define assert_ok(status) assert_int_equal(status, 0)

/* Everything that the support code returns lives here. */
struct hs_pool *scratch(void);
int clear_scratch(void **state);

/* Zeroed room for `count` items. */
void *scratch_array(size_t count, size_t item_size);

struct hs_buffer new_buffer(void);

/* The content so far. Both fail the test if the buffer has failed. */
struct hs_bytes bytes_of(const struct hs_buffer *buffer);
const char *text_of(struct hs_buffer *buffer);

struct hs_bytes join_bytes(struct hs_bytes first, struct hs_bytes second);

const char *format_text(const char *format, ...) HS_PRINTF(1, 2);

/* Fails with `context` and the first line that differs, rather than with two long texts. */
void assert_same_lines(const char *actual, const char *expected, const char *context);

#endif
