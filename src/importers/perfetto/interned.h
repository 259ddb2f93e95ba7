/* The entries that a sequence defines once and then names by id. They are kept encoded, because a row is
 * made only for those that a sample uses. */
#ifndef HS_IMPORTERS_PERFETTO_INTERNED_H
#define HS_IMPORTERS_PERFETTO_INTERNED_H

#include "importers/perfetto/state.h"

/* Each kind has its own ids. */
enum hs_interned_kind {
    HS_INTERNED_FUNCTION_NAME,
    HS_INTERNED_BUILD_ID,
    HS_INTERNED_PATH_PART,
    HS_INTERNED_SOURCE_PATH,
    HS_INTERNED_MAPPING,
    HS_INTERNED_FRAME,
    HS_INTERNED_CALLSTACK,
    HS_INTERNED_KINDS
};

/* Takes an InternedData message. The first definition of an id stays. */
hs_status hs_store_interned(struct hs_perfetto *importer, struct hs_sequence *sequence,
                            struct hs_bytes message);

/* The encoded entry. One that is missing is counted, and absent. */
struct hs_bytes hs_find_interned(struct hs_perfetto *importer, const struct hs_epoch *epoch,
                                 enum hs_interned_kind kind, uint64_t iid);

#endif
