/* V8's heap snapshots. */
#include "loading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    load_and_query(hs_bytes_at(data, size), (const char *const[]){"v8_heap_snapshot", NULL});
    return 0;
}
