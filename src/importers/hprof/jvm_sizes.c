#include "importers/hprof/jvm_sizes.h"

enum { USUAL_ALIGNMENT = 8, LARGEST_ALIGNMENT = 256, CONTENDED_PADDING = 128 };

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
    /* The hprof agent of JDK 8 and earlier writes ids of 4 bytes on any JVM. */
    const unsigned word_size = evidence.word_size == 8 ? 8 : id_size;
    struct hs_jvm jvm = {
        .word_size = word_size,
        .array_start = word_size == 4 ? 12 : 16,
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

static uint64_t fields_end(const struct hs_jvm *jvm, uint64_t start, const struct hs_jvm_fields *fields)
{
    const uint32_t *counts = fields->plain;
    uint64_t longs = 8 * count_of_width(counts, 8);
    uint64_t smaller =
        4 * count_of_width(counts, 4) + 2 * count_of_width(counts, 2) + count_of_width(counts, 1);
    uint64_t references = (uint64_t)counts[HS_JAVA_OBJECT] * jvm->reference_size;
    if (jvm->packs_fields) /* The gaps that remain add up to less than the padding at the end. */
        return start + longs + smaller + references;
    if (fields->has_references_first)
        return hs_round_up(hs_round_up(start + references, longs ? 8 : 1) + longs + smaller,
                           jvm->reference_size);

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

/* Next to padding no gap is filled: fields follow by falling width, and references come last. */
static uint64_t padded_fields_end(const struct hs_jvm *jvm, uint64_t start,
                                  const uint32_t counts[HS_JAVA_TYPE_END])
{
    uint64_t end = start + CONTENDED_PADDING;
    for (unsigned width = 8; width; width /= 2)
        if (count_of_width(counts, width))
            end = hs_round_up(end, width) + width * count_of_width(counts, width);
    if (counts[HS_JAVA_OBJECT])
        end = hs_round_up(end, jvm->reference_size) + (uint64_t)counts[HS_JAVA_OBJECT] * jvm->reference_size;
    return end;
}

static bool has_any(const uint32_t counts[HS_JAVA_TYPE_END])
{
    static const uint32_t none[HS_JAVA_TYPE_END];
    return memcmp(counts, none, sizeof none) != 0;
}

uint64_t hs_jvm_add_fields(const struct hs_jvm *jvm, struct hs_jvm_extent *extent,
                           const struct hs_jvm_fields *fields)
{
    uint64_t end = extent->fields_end;
    bool has_own_padding = fields->is_contended || has_any(fields->contended);
    if (!jvm->packs_fields)
        end = fields_end(jvm, end + (fields->is_contended ? CONTENDED_PADDING : 0), fields);
    else if (!extent->is_padded && !fields->is_contended)
        end = fields_end(jvm, end, fields);
    else if (has_any(fields->plain))
        end = padded_fields_end(jvm, end, fields->plain);
    if (has_any(fields->contended)) /* References come last, so what gaps remain are before them. */
        end =
            padded_fields_end(jvm, hs_round_up(end, fields->plain[HS_JAVA_OBJECT] ? jvm->reference_size : 1),
                              fields->contended);

    if (jvm->packs_fields) {
        bool ends_in_padding = has_own_padding || (extent->is_padded && end == extent->fields_end);
        *extent = (struct hs_jvm_extent){end, extent->is_padded || has_own_padding};
        end += ends_in_padding ? CONTENDED_PADDING : 0;
    } else { /* The padding is part of the class, like a field. */
        end += (uint64_t)CONTENDED_PADDING * (fields->is_contended + has_any(fields->contended));
        extent->fields_end = end;
    }
    return hs_round_up(end, jvm->alignment);
}

uint64_t hs_jvm_stack_size(const struct hs_jvm *jvm, uint32_t words)
{
    uint64_t frames = (uint64_t)words * jvm->word_size;
    return frames + hs_round_up(frames / jvm->reference_size, 8 * (uint64_t)jvm->word_size) / 8;
}
