/* The importer of Perfetto's protobuf traces. */
#ifndef HS_IMPORTERS_PERFETTO_PERFETTO_H
#define HS_IMPORTERS_PERFETTO_PERFETTO_H

#include "importers/format.h"
#include "importers/spool.h"

/* The steps for the table of importers. */
bool hs_looks_like_perfetto(struct hs_bytes start);
bool hs_looks_like_symbol_packets(struct hs_bytes start);
hs_status hs_begin_perfetto(struct hs_file *file);
hs_status hs_feed_perfetto(struct hs_file *file, struct hs_bytes bytes);
hs_status hs_end_perfetto(struct hs_file *file);

struct hs_perfetto;

/* One importer takes all traces of an input, one after the other. */
hs_status hs_perfetto_open(struct hs_trackers *trackers, struct hs_spool *spool, struct hs_perfetto **out);

/* Opens the file's scope of statistics. `name` may be 0. `is_in_spool` if the spool has this very file. */
hs_status hs_perfetto_begin_file(struct hs_perfetto *importer, uint32_t trace_id, hs_string name,
                                 bool is_in_spool);
hs_status hs_perfetto_feed(struct hs_perfetto *importer, struct hs_bytes bytes);
hs_status hs_perfetto_end_file(struct hs_perfetto *importer);

/* Builds the rows of all files. Symbols and mappings then apply to every row there is, whoever added it. */
hs_status hs_perfetto_finish(struct hs_perfetto *importer);

/* Applies only the symbols and mappings of a whole, plain trace, to a sealed store. The trackers are new. */
hs_status hs_perfetto_annotate(struct hs_trackers *trackers, struct hs_bytes trace);

bool hs_perfetto_has_uuid(const struct hs_perfetto *importer);

/* Sets trace_uuid in the metadata. `trace_id` may be HS_NONE. */
hs_status hs_set_trace_uuid(struct hs_trackers *trackers, uint32_t trace_id, uint64_t high, uint64_t low);

/* Frees what is not in the trackers' pool. NULL is allowed. */
void hs_perfetto_close(struct hs_perfetto *importer);

#endif
