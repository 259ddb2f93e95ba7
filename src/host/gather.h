/* Takes one of the library's exports into memory. */
#ifndef HOST_GATHER_H
#define HOST_GATHER_H

#include "host/memory.h"

#include <heapsql.h>

static inline int gather_bytes(void *buffer, const void *data, size_t size)
{
    hs_buffer_add(buffer, hs_bytes_at(data, size));
    return 0;
}

/* `buffer` comes from new_buffer, so that it cannot fail. */
static inline struct heapsql_output gather_in(struct hs_buffer *buffer)
{
    return (struct heapsql_output){sizeof(struct heapsql_output), buffer, gather_bytes};
}

#endif
