#include "importers/hprof/jvm_sizes.h"

enum { USUAL_ALIGNMENT = 8, LARGEST_ALIGNMENT = 256 };

static unsigned reference_size(struct hs_jvm_evidence evidence, const struct hs_spacing *spacing,
                               enum hs_jvm_references references)
{
    if (references != HS_JVM_REFERENCES_INFERRED)
        return references == HS_JVM_REFERENCES_WIDE ? 8 : 4;
    if (evidence.reference_size == 4 || evidence.reference_size == 8)
        return (unsigned)evidence.reference_size;
    return spacing->wide + spacing->wide_with_long_header > spacing->compressed ? 8 : 4;
}

struct hs_jvm hs_infer_jvm(struct hs_jvm_evidence evidence, const struct hs_spacing *spacing,
                           unsigned id_size, enum hs_jvm_references references)
{
    struct hs_jvm jvm = {
        .array_start = id_size == 4 ? 12 : 16,
        .reference_size = reference_size(evidence, spacing, references),
        .alignment = USUAL_ALIGNMENT,
        .packs_fields = evidence.packs_fields,
    };
    if (evidence.array_start >= 12 && evidence.array_start <= 24) {
        jvm.array_start = (unsigned)evidence.array_start;
        /* -XX:ObjectAlignmentInBytes shows only in the addresses, of which a running JVM has thousands. */
        jvm.alignment = HS_MAX(1U << __builtin_ctzll(spacing->id_bits | LARGEST_ALIGNMENT), USUAL_ALIGNMENT);
    } else if (jvm.reference_size == 8) {
        /* Before JDK 15, wide references always came with a wide pointer to the class. */
        bool is_tied = spacing->wide == spacing->wide_with_long_header;
        jvm.array_start =
            (is_tied ? jvm.packs_fields : spacing->wide > spacing->wide_with_long_header) ? 16 : 24;
    }
    jvm.header_size = HS_MIN(jvm.array_start - 4, 16); /* An array adds its length, and perhaps padding. */
    return jvm;
}

static uint64_t count_of_width(const uint32_t counts[HS_JAVA_TYPE_END], unsigned width)
{
    uint64_t count = 0;
    for (unsigned type = HS_JAVA_BOOLEAN; type < HS_JAVA_TYPE_END; type++)
        count += hs_primitive_width(type) == width ? counts[type] : 0;
    return count;
}

uint64_t hs_jvm_fields_end(const struct hs_jvm *jvm, uint64_t start, const uint32_t counts[HS_JAVA_TYPE_END])
{
    uint64_t longs = 8 * count_of_width(counts, 8);
    uint64_t smaller =
        4 * count_of_width(counts, 4) + 2 * count_of_width(counts, 2) + count_of_width(counts, 1);
    uint64_t references = (uint64_t)counts[HS_JAVA_OBJECT] * jvm->reference_size;
    if (jvm->packs_fields) /* The gaps that remain add up to less than the padding at the end. */
        return start + longs + smaller + references;

    /* Older JVMs lay out each class by itself: longs, smaller fields, then references. Only a gap before the
     * longs is filled, with smaller fields or else with a reference. */
    if (longs && start % 8) {
        if (smaller)
            smaller -= HS_MIN(smaller, 4);
        else if (references && jvm->reference_size == 4)
            references -= 4;
        start = hs_round_up(start, 8);
    }
    return hs_round_up(start + longs + smaller, jvm->reference_size) + references;
}
