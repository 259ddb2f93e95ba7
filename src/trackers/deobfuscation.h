/* Gives classes, fields and Java frames their names in the source. It is opened once all rows exist. A later
 * mapping overwrites an earlier one. */
#ifndef HS_TRACKERS_DEOBFUSCATION_H
#define HS_TRACKERS_DEOBFUSCATION_H

#include "base/multimap.h"
#include "trackers/processes.h"

struct hs_member_mapping {
    struct hs_bytes obfuscated, deobfuscated;
    struct hs_cell first_line, last_line; /* Of the obfuscated method; a missing bound is open. */
    struct hs_cell source_line;
};

struct hs_class_mapping {
    struct hs_bytes package; /* Empty for every package. */
    struct hs_bytes obfuscated, deobfuscated;
    const struct hs_member_mapping *fields, *methods;
    uint32_t field_count, method_count;
};

struct hs_deobfuscator {
    struct hs_store *store;
    struct hs_pool *pool;
    struct hs_multimap classes, fields, frames; /* By obfuscated name. */
    struct hs_java_frame *java_frames;          /* By frame. */
    struct hs_buffer text;
    HS_ARRAY(struct hs_matched_method) methods;
    hs_u32_array names;
    uint64_t matches; /* Rows named so far. */
};

/* Works out each Java frame's package. That counts unreadable paths, so it is done even with no mapping. */
hs_status hs_deobfuscator_open(struct hs_deobfuscator *deobfuscator, struct hs_store *store,
                               struct hs_pool *pool);

/* Builds the look-ups. Call it once, before the first mapping. */
hs_status hs_deobfuscator_prepare(struct hs_deobfuscator *deobfuscator,
                                  const struct hs_process_tracker *processes);

hs_status hs_deobfuscate(struct hs_deobfuscator *deobfuscator, const struct hs_class_mapping *mapping);

#endif
