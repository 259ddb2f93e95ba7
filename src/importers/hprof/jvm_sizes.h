/* How many bytes an object takes in HotSpot's heap. A JVM's dump lists only fields, with references as wide
 * as its ids. Headers, the real width of references and padding have to be worked out. */
#ifndef HS_IMPORTERS_HPROF_JVM_SIZES_H
#define HS_IMPORTERS_HPROF_JVM_SIZES_H

#include "importers/hprof/hprof.h"

/* Ids are addresses, and objects are mostly dumped in their order. So the gap after an array of references
 * shows how wide they are. */
struct hs_spacing {
    uint64_t array_id, array_length; /* Of the last object; the length is 0 unless it can vote. */
    uint64_t compressed, wide, wide_with_long_header;
    uint64_t id_bits; /* Of all ids together. */
};

static inline void hs_note_spacing(struct hs_spacing *spacing, const struct hs_object_header *object)
{
    if (spacing->array_length) {
        uint64_t gap = object->id - spacing->array_id;
        spacing->compressed += gap == 16 + (spacing->array_length + 1) / 2 * 8;
        spacing->wide += gap == 16 + spacing->array_length * 8;
        spacing->wide_with_long_header += gap == 24 + spacing->array_length * 8;
    }
    spacing->array_id = object->id;
    spacing->array_length = object->tag == HS_HPROF_OBJECT_ARRAY && object->length > 1 ? object->length : 0;
    spacing->id_bits |= object->id;
}

/* What the dump's classes give away. The numbers are constants of Unsafe, or 0. */
struct hs_jvm_evidence {
    int64_t array_start, reference_size;
    bool packs_fields; /* From JDK 15 on, a class's fields fill the gaps in its superclass. */
};

struct hs_jvm {
    unsigned header_size, array_start, reference_size, alignment;
    bool packs_fields;
};

struct hs_jvm hs_infer_jvm(struct hs_jvm_evidence evidence, const struct hs_spacing *spacing,
                           unsigned id_size, enum hs_jvm_references references);

/* Where the fields of a class end. They follow those of its superclass, or the header, which end at `start`.
 * `counts` is by hs_java_type. */
uint64_t hs_jvm_fields_end(const struct hs_jvm *jvm, uint64_t start, const uint32_t counts[HS_JAVA_TYPE_END]);

static inline uint64_t hs_round_up(uint64_t size, uint64_t power_of_two)
{
    return (size + power_of_two - 1) & ~(power_of_two - 1);
}

#endif
