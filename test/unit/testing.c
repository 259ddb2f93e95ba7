#include "testing.h"

#include <stdio.h>

static struct hs_env env;
static struct hs_pool pool = {.env = &env};

struct hs_pool *scratch(void)
{
    return &pool;
}

int clear_scratch(void **state)
{
    (void)state;
    hs_pool_clear(&pool);
    return 0;
}

void *scratch_array(size_t count, size_t item_size)
{
    void *items = hs_alloc(&pool, count, item_size);
    assert_non_null(items);
    return items;
}

struct hs_buffer new_buffer(void)
{
    return hs_buffer_new(&pool);
}

struct hs_bytes bytes_of(const struct hs_buffer *buffer)
{
    assert_ok(buffer->status);
    return hs_buffer_bytes(buffer);
}

const char *text_of(struct hs_buffer *buffer)
{
    hs_buffer_add(buffer, hs_bytes_at("", 1));
    assert_ok(buffer->status);
    buffer->bytes.count--;
    return (const char *)buffer->bytes.at;
}

struct hs_bytes join_bytes(struct hs_bytes first, struct hs_bytes second)
{
    struct hs_buffer both = new_buffer();
    hs_buffer_add(&both, first);
    hs_buffer_add(&both, second);
    return bytes_of(&both);
}

const char *format_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = scratch_array(size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void assert_same_lines(const char *actual, const char *expected, const char *context)
{
    size_t line = 1;
    size_t start = 0;
    for (size_t at = 0; actual[at] == expected[at]; at++) {
        if (!actual[at])
            return;
        if (actual[at] == '\n') {
            line++;
            start = at + 1;
        }
    }
    fail_msg("line %zu is \"%.*s\" and should be \"%.*s\" in\n%s", line, (int)strcspn(actual + start, "\n"),
             actual + start, (int)strcspn(expected + start, "\n"), expected + start, context);
}
