/* Gives classes, fields and Java frames their names in the source. It is opened once all rows exist. A later
 * mapping overwrites an earlier one, except in frames whose obfuscated line the earlier one has replaced. */
#ifndef HS_TRACKERS_DEOBFUSCATION_H
#define HS_TRACKERS_DEOBFUSCATION_H

#include "trackers/merged_classes.h"
#include "trackers/processes.h"
#include "trackers/retraced_profiles.h"
#include "trackers/retraced_threads.h"

struct hs_deobfuscator {
    struct hs_store *store;
    struct hs_pool *pool;
    struct hs_multimap classes, fields; /* By obfuscated name. */
    hs_java_frames java_frames;
    hs_u32_array thread_frames;
    struct hs_retracer retracer;
    struct hs_merges merges;
    struct hs_buffer text;
    uint64_t matches; /* Rows named so far. */
};

/* Works out each Java frame's package. That counts unreadable paths, so it is done even with no mapping. */
hs_status hs_deobfuscator_open(struct hs_deobfuscator *deobfuscator, struct hs_store *store,
                               struct hs_pool *pool);

/* Builds the look-ups. Call it once, before the first mapping. */
hs_status hs_deobfuscator_prepare(struct hs_deobfuscator *deobfuscator,
                                  const struct hs_process_tracker *processes);

/* Takes one class of a mapping. */
hs_status hs_deobfuscate(struct hs_deobfuscator *deobfuscator, const struct hs_class_mapping *mapping);

/* Does what needs all of the mapping's classes. */
hs_status hs_end_mapping(struct hs_deobfuscator *deobfuscator, struct hs_bytes package);

#endif
