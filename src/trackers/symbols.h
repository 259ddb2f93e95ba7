/* Attaches symbols to frames by binary and address. It is opened once all frames exist, so it does not
 * matter whether the symbols came before or after them. */
#ifndef HS_TRACKERS_SYMBOLS_H
#define HS_TRACKERS_SYMBOLS_H

#include "trackers/trackers.h"

/* *module is HS_NONE if no mapping has this name and build id. */
hs_status hs_find_module(struct hs_trackers *trackers, hs_string name, hs_string build_id, uint32_t *module);

/* Adds a function to the symbol set that starts at row `set`. Without a file it has no line. */
hs_status hs_add_symbol(struct hs_store *store, uint32_t set, struct hs_bytes function, struct hs_bytes file,
                        struct hs_cell line);

/* Points the module's frames at that address to the symbol set. False if there are none. */
bool hs_attach_symbols(struct hs_trackers *trackers, uint32_t module, uint64_t address, uint32_t set);

#endif
