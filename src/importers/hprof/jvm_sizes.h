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

/* Goes on with the objects that `next` has seen, of which the first has `first_id`. */
static inline void hs_add_spacing(struct hs_spacing *spacing, uint64_t first_id,
                                  const struct hs_spacing *next)
{
    hs_note_spacing(spacing, &(struct hs_object_header){.id = first_id});
    spacing->array_id = next->array_id;
    spacing->array_length = next->array_length;
    spacing->compressed += next->compressed;
    spacing->wide += next->wide;
    spacing->wide_with_long_header += next->wide_with_long_header;
    spacing->id_bits |= next->id_bits;
}

/* What the dump's classes give away. The numbers are constants of Unsafe, or 0. */
struct hs_jvm_evidence {
    int64_t array_start, reference_size, word_size;
    bool packs_fields; /* From JDK 15 on, a class's fields fill the gaps in its superclass. */
};

struct hs_jvm {
    unsigned word_size, header_size, array_start, reference_size, alignment;
    bool packs_fields;
};

struct hs_jvm hs_infer_jvm(struct hs_jvm_evidence evidence, const struct hs_spacing *spacing,
                           unsigned id_size, enum hs_jvm_references references);

/* How many fields of each hs_java_type a class adds to its superclass. */
struct hs_jvm_fields {
    uint32_t plain[HS_JAVA_TYPE_END];
    uint32_t contended[HS_JAVA_TYPE_END]; /* A group with padding on both sides. */
    bool is_contended;                    /* So are all its fields together. */
    bool has_references_first;            /* Before JDK 15, where the JVM has offsets built in. */
};

/* What a subclass builds on. */
struct hs_jvm_extent {
    uint64_t fields_end;
    bool is_padded; /* Padding follows, in this class and in each subclass anew. */
};

/* Moves `extent` from a superclass, or the header, to a class. Gives the size of its instances. */
uint64_t hs_jvm_add_fields(const struct hs_jvm *jvm, struct hs_jvm_extent *extent,
                           const struct hs_jvm_fields *fields);

/* The bytes that a virtual thread's StackChunk has after its fields: the frames, and a bit for each place in
 * them that can hold a reference. */
uint64_t hs_jvm_stack_size(const struct hs_jvm *jvm, uint32_t words);

static inline uint64_t hs_round_up(uint64_t size, uint64_t power_of_two)
{
    return (size + power_of_two - 1) & ~(power_of_two - 1);
}

#endif
