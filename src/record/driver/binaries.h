/* The ELF files that a recording's processes have loaded, as they were then. A process keeps its own in the
 * recording's folder where it can (record/preload/binaries.h). The rest are held open. */
#ifndef RECORD_DRIVER_BINARIES_H
#define RECORD_DRIVER_BINARIES_H

#include "base/map.h"
#include "record/driver/gaps.h"
#include "record/driver/ledger_view.h"

#include <heapsql.h>

struct binaries {
    struct hs_pool *pool;
    const char *folder;
    HS_ARRAY(struct binary) all;
    struct hs_map by_identity;
    uint32_t open_count;
};

/* Takes the modules from the record at *next_record on, and moves that to the end. 0 is the start. */
void binaries_take(struct binaries *binaries, const struct ledger_view *ledger, uint32_t *next_record,
                   struct gaps *gaps);

/* Where their symbols are at this moment. The caller frees the set. */
heapsql_names *binaries_search(struct binaries *binaries);

void binaries_close(struct binaries *binaries);

#endif
