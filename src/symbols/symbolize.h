/* Names the native frames of a trace from ELF and Breakpad files on this machine.
 *
 * A Perfetto trace's rel_pc is an address in the ELF file, inside the call instruction. Its mapping's
 * load_bias is p_vaddr - p_offset of the executable segment; if it is less, the rest is added to rel_pc. */
#ifndef HS_SYMBOLS_SYMBOLIZE_H
#define HS_SYMBOLS_SYMBOLIZE_H

#include "symbols/places.h"
#include "trackers/trackers.h"

/* Fills the zeroed `symbols` from `pool`, whose environment explains a failure. `caller` may cancel it. A
 * binary that is missing or damaged is no failure. */
hs_status hs_find_symbols(struct hs_pool *pool, struct hs_env *caller, const struct hs_store *store,
                          struct hs_places *places, struct hs_symbols *symbols);

/* Gives the symbols to the frames of the store that they were found for. */
hs_status hs_apply_symbols(struct hs_trackers *trackers, const struct hs_symbols *symbols);

#endif
