/* From an address in an HPROF dump to its object. Addresses are not kept, but read from the file. */
#ifndef HS_ANALYSIS_OBJECTS_ADDRESSES_H
#define HS_ANALYSIS_OBJECTS_ADDRESSES_H

#include "analysis/derived.h"

/* `objects` are of one dump. Gives HS_NONE if none has the address, which takes a read of them all. */
hs_status hs_find_address(struct hs_derivation call, struct hs_range objects, uint64_t address,
                          uint32_t *object);

#endif
