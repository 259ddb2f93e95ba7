/* PerfettoSQL scripts, run on a small trace. */
#include "harness.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *sql = strndup((const char *)data, size);
    heapsql *handle = load_sample(hs_text(""));
    heapsql_is_complete(sql);
    run_script(handle, sql);
    heapsql_close(handle);
    free(sql);
    return 0;
}
