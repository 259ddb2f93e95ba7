/* The part of the second pass that takes records one at a time, in file order. */
#ifndef HS_IMPORTERS_HPROF_OBJECTS_H
#define HS_IMPORTERS_HPROF_OBJECTS_H

#include "importers/hprof/state.h"

enum { HS_SMALLEST_G1_REGION = 1 << 20, HS_LONGEST_PLAIN_RECORD = 17 };

struct hs_listing {
    struct hs_hprof_dump *dump;
    uint8_t heap_type;
    uint8_t root_labels[UINT8_MAX + 1]; /* By tag, once it is met. */
    uint64_t humongous_end;         /* The address after the last array that G1 may have given a region. */
    struct hs_listed_object object; /* Of the last record. Its class is HS_NONE if that gave none. */
};

/* `start` has the bytes of a record that is no object. */
hs_status hs_list_record(struct hs_listing *listing, const struct hs_heap_record *record,
                         const uint8_t *start);

#endif
