/* Which bytes of a dump's instances a redaction keeps: a byte of ones for each, and zeros for the rest. */
#ifndef HS_IMPORTERS_HPROF_MASKS_H
#define HS_IMPORTERS_HPROF_MASKS_H

#include "importers/hprof/survey.h"

struct hs_masks {
    struct hs_pool pool;
    struct hs_map places; /* By the id of a class. */
    HS_ARRAY(struct hs_masked_class) classes;
    hs_u8_array bytes;
};

/* The name of the class whose record is at `offset`, as the dump spells it. */
struct hs_bytes hs_name_of_class_record(const struct hs_section *section, uint64_t offset);

/* Starts afresh with the classes of a dump, whose definitions have been passed. */
hs_status hs_read_masks(struct hs_masks *masks, const struct hs_section *section,
                        const struct hs_surveyed_dump *dump);

/* Absent unless the instance's class and superclasses account for exactly its bytes. Borrowed until the next
 * call. */
hs_status hs_mask_of(struct hs_masks *masks, const struct hs_object_header *instance, struct hs_bytes *mask);

#endif
