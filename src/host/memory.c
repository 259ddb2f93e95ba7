#include "host/memory.h"

#include <stdio.h>
#include <stdlib.h>

static _Noreturn void run_out(void)
{
    (void)fputs("heapsql: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

void *allocated(void *memory)
{
    if (!memory)
        run_out();
    return memory;
}

void must(hs_status status)
{
    if (status != HS_OK)
        run_out();
}

static struct hs_pool pool;

struct hs_pool *program_pool(void)
{
    static struct hs_env env;
    if (!pool.env) {
        /* Under a limit a pool maps no spare room, which would count against --memory-limit. */
        hs_env_init(&env, UINT64_MAX);
        env.on_shortage = run_out;
        pool = hs_pool_new(&env);
    }
    return &pool;
}

#ifdef __SANITIZE_ADDRESS__
/* LeakSanitizer reports only the blocks that nothing points to. */
__attribute__((destructor)) static void expose_leaks(void)
{
    pool.blocks = NULL;
}
#endif

struct hs_buffer formatted(const char *format, ...)
{
    struct hs_buffer buffer = new_buffer();
    va_list values;
    va_start(values, format);
    hs_buffer_vformat(&buffer, format, values);
    va_end(values);
    return buffer;
}

void free_buffer(struct hs_buffer *buffer)
{
    hs_free(buffer->pool, buffer->bytes.at);
    *buffer = hs_buffer_new(buffer->pool);
}

void *room_in(struct hs_buffer *buffer, size_t size)
{
    must(HS_RESERVE(buffer->pool, &buffer->bytes, HS_MAX(size, 1)));
    return buffer->bytes.at + buffer->bytes.count;
}
