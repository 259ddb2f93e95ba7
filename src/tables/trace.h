/* A sealed store, and what its sessions share.
 *
 * Sealing moves a store's rows into a trace, where they never change. Each session then has a struct hs_store
 * that points to those rows, and has a pool, strings and a read cache of its own. So a session's thread needs
 * no lock to read. What is worked out from the rows is a part of the trace: it has a name, one session builds
 * it while others that want it wait, and it is published whole and never changed. */
#ifndef HS_TABLES_TRACE_H
#define HS_TABLES_TRACE_H

#include "tables/image.h"
#include "tables/store.h"

/* Makes `store` the first session of a new trace. It must not move afterwards. */
hs_status hs_trace_seal(struct hs_store *store);

/* Makes an empty store another session of a trace. Its memory then counts together with the trace's. */
void hs_trace_join(struct hs_store *store, struct hs_trace *trace);

/* Frees a session's own strings, results and caches. Nothing may still point to one. */
void hs_trace_restart(struct hs_store *store);

/* Ends a session. The last one frees all parts and gets the rows back, unsealed; any other is left empty. */
void hs_trace_leave(struct hs_store *store);

bool hs_trace_has_other_sessions(const struct hs_store *store);

/* A store for building a part: what is interned through it belongs to the trace. The part may go on pointing
 * to it once hs_end_lending has cut it off from the session, but can then read no HPROF file through it. */
struct hs_store hs_lend_store(const struct hs_store *store);
void hs_end_lending(struct hs_store *lent);

/* Sets *part to something that lies wholly in `kept`, or in other parts. */
typedef hs_status hs_part_builder(struct hs_pool *kept, void *context, const void **part);

/* Gives the part of this name, and builds it if no session has. After a failure, the next to ask tries again.
 * A builder may ask for other parts, but never in a circle. */
hs_status hs_trace_part(const struct hs_store *store, const char *name, hs_part_builder *build, void *context,
                        const void **part);

/* The same for a part that is saved in the index, if the trace has one, and is read from there the next time.
 * It may point to nothing but its own arrays, and must not depend on the number of threads. */
hs_status hs_saved_trace_part(const struct hs_store *store, const char *name,
                              struct hs_layout_of_image layout, hs_part_builder *build, void *context,
                              const void **part);

/* Whether the part is built or saved, so that asking for it costs little. */
bool hs_is_part_at_hand(const struct hs_store *store, const char *name);

/* NULL unless it is built already. */
const void *hs_trace_finished_part(const struct hs_store *store, const char *name);

#endif
