/* The importer of Perfetto's protobuf traces. */
#ifndef HS_IMPORTERS_PERFETTO_PERFETTO_H
#define HS_IMPORTERS_PERFETTO_PERFETTO_H

#include "importers/spool.h"
#include "trackers/trackers.h"

struct hs_perfetto;

/* `file` is the trace's trace_id. File 0 is the input itself, so its bytes can be read again from there. */
hs_status hs_perfetto_open(struct hs_trackers *trackers, struct hs_spool *spool, uint32_t file,
                           struct hs_perfetto **out);

hs_status hs_perfetto_feed(struct hs_perfetto *importer, struct hs_bytes bytes);

/* Builds the rows. `fallback_id` becomes the trace's uuid if it has none. */
hs_status hs_perfetto_finish(struct hs_perfetto *importer, uint64_t fallback_id);

/* Frees what is not in the trackers' pool. NULL is allowed. */
void hs_perfetto_close(struct hs_perfetto *importer);

#endif
