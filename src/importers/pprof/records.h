/* The top-level fields of a pprof file, one at a time. */
#ifndef HS_IMPORTERS_PPROF_RECORDS_H
#define HS_IMPORTERS_PPROF_RECORDS_H

#include "base/wire.h"
#include "importers/content.h"

enum { HS_LONGEST_RECORD_HEADER = 2 * HS_LONGEST_VARINT };

/* A copy reads on from the same place. */
struct hs_pprof_records {
    struct hs_content *content;
    uint64_t next, end; /* Offsets. */
};

/* The size of the record that `start` is the start of, if it has a length and ends within `room`. Else 0. */
static inline uint64_t hs_measure_record(struct hs_bytes start, uint64_t room)
{
    struct hs_wire wire = hs_wire_open(start);
    uint64_t tag;
    uint64_t size;
    if (!hs_wire_varint(&wire, &tag) || (tag & 7) != HS_WIRE_BYTES || !hs_wire_varint(&wire, &size))
        return 0;
    uint64_t header_size = (uint64_t)(wire.at - start.data);
    return size <= room && header_size + size <= room ? header_size + size : 0;
}

/* False at the end, or where no whole record follows. Its bytes are borrowed until the content is read again.
 */
static HS_ALWAYS_INLINE bool hs_next_record(struct hs_pprof_records *records, struct hs_wire_field *record)
{
    for (uint64_t wanted = HS_LONGEST_RECORD_HEADER; records->next < records->end;) {
        struct hs_bytes bytes = hs_content_at(records->content, records->next, wanted);
        struct hs_wire wire = hs_wire_open(bytes);
        if (HS_LIKELY(hs_wire_next(&wire, record))) {
            records->next += (uint64_t)(wire.at - bytes.data);
            return true;
        }
        wanted = hs_measure_record(bytes, records->end - records->next);
        if (wanted <= bytes.size)
            break;
    }
    return false;
}

/* Reads on to the next record with this tag. */
static inline bool hs_seek_record(struct hs_pprof_records *records, uint32_t tag,
                                  struct hs_wire_field *record)
{
    while (hs_next_record(records, record))
        if (record->tag == tag)
            return true;
    return false;
}

#endif
