#include "symbols/wanted_frames.h"

#include "analysis/derived.h"

#include <stdlib.h>

/* Mappings such as [anon:dalvik-jit] have no file, and one without an end stands in for code with none. */
static bool may_have_file(const struct hs_store *store, const struct hs_mapping *mapping)
{
    struct hs_bytes name = hs_string_bytes(store, mapping->name);
    if (!name.data || memchr(name.data, '\0', name.size))
        return false;
    if (hs_string_bytes(store, mapping->build_id).size)
        return true;
    return name.size && name.data[0] != '[' &&
           (mapping->end != -1 || (name.data[0] == '/' && store->aggregates.profiles.count));
}

struct named_mapping {
    struct hs_bytes path, build_id;
    uint32_t row;
};

static int compare_mappings(const void *left, const void *right)
{
    const struct named_mapping *a = left;
    const struct named_mapping *b = right;
    int order = hs_compare(a->path, b->path);
    return order ? order : hs_compare(a->build_id, b->build_id);
}

/* Each process has its own mapping of a binary. A mapping that has no file gets HS_NONE. */
static hs_status number_binaries(struct hs_pool *pool, const struct hs_store *store, uint32_t *binaries)
{
    struct named_mapping *sorted;
    HS_ALLOC_OR_RETURN(pool, sorted, store->stacks.mappings.count);
    uint32_t count = 0;
    for (uint32_t row = 0; row < store->stacks.mappings.count; row++) {
        const struct hs_mapping *mapping = &store->stacks.mappings.at[row];
        binaries[row] = HS_NONE;
        if (may_have_file(store, mapping))
            sorted[count++] = (struct named_mapping){hs_string_bytes(store, mapping->name),
                                                     hs_string_bytes(store, mapping->build_id), row};
    }
    qsort(sorted, count, sizeof *sorted, compare_mappings);
    for (uint32_t i = 0, binary = 0; i < count; i++) {
        binary += i > 0 && compare_mappings(&sorted[i - 1], &sorted[i]) != 0;
        binaries[sorted[i].row] = binary;
    }
    return HS_OK;
}

static int compare_frames(const void *left, const void *right)
{
    const struct hs_wanted_frame *a = left;
    const struct hs_wanted_frame *b = right;
    if (a->binary != b->binary)
        return a->binary < b->binary ? -1 : 1;
    if (a->rel_pc != b->rel_pc)
        return a->rel_pc < b->rel_pc ? -1 : 1;
    if (a->has_name != b->has_name)
        return a->has_name - b->has_name;
    return (a->mapping > b->mapping) - (a->mapping < b->mapping);
}

static bool has_perfetto_trace(const struct hs_store *store)
{
    for (uint32_t row = 0; row < store->metadata.count; row++) {
        const struct hs_metadata *fact = &store->metadata.at[row];
        if (hs_equal(hs_string_bytes(store, fact->name), hs_text("trace_type")) &&
            hs_equal(hs_string_bytes(store, fact->text), hs_text("proto")))
            return true;
    }
    return false;
}

/* An archive may hold traces and profiles, and only the stacks tell whose a mapping is. */
static hs_status find_profile_mappings(struct hs_pool *pool, const struct hs_store *store,
                                       struct hs_bits *mappings)
{
    const struct hs_stacks *stacks = &store->stacks;
    HS_TRY(hs_bits_cover(pool, mappings, stacks->mappings.count));
    if (store->aggregates.profiles.count && !has_perfetto_trace(store)) {
        for (uint32_t row = 0; row < stacks->mappings.count; row++)
            hs_bits_set(mappings, row);
        return HS_OK;
    }
    struct hs_bits sampled = {0};
    HS_TRY(hs_bits_cover(pool, &sampled, stacks->callsites.count));
    for (uint32_t row = 0; row < store->aggregates.samples.count; row++) {
        for (uint32_t at = store->aggregates.samples.at[row].callsite;
             at != HS_NONE && !hs_bits_has(&sampled, at); at = stacks->callsites.at[at].parent) {
            hs_bits_set(&sampled, at);
            hs_bits_set(mappings, stacks->frames.at[stacks->callsites.at[at].frame].mapping);
        }
    }
    return HS_OK;
}

static hs_status list_mapped_binaries(struct hs_pool *pool, const struct hs_store *store,
                                      struct hs_map *has_changed)
{
    for (uint32_t row = 0; row < store->metadata.count; row++) {
        const struct hs_metadata *fact = &store->metadata.at[row];
        struct hs_bytes name = hs_string_bytes(store, fact->name);
        if (hs_equal(name, hs_text(HS_CHANGED_BINARY)))
            HS_TRY(hs_map_put(pool, has_changed, fact->text, true));
        else if (hs_equal(name, hs_text(HS_MAPPED_BINARY)) && hs_map_get(has_changed, fact->text) == HS_NONE)
            HS_TRY(hs_map_put(pool, has_changed, fact->text, false));
    }
    return HS_OK;
}

/* What a mapped binary gave unasked is looked up again: a file that is given may know more, and a bundle
 * needs it. */
static bool is_wanted(const struct hs_store *store, const struct hs_wanted_frames *wanted,
                      const struct hs_frame *frame, bool has_name)
{
    const struct hs_mapping *mapping = &store->stacks.mappings.at[frame->mapping];
    bool is_mapped = mapping->end != -1 && hs_map_get(&wanted->has_changed, mapping->name) == false;
    if (wanted->only_mapped_binaries)
        return is_mapped && frame->symbol_set == HS_NONE;
    return frame->symbol_set == HS_NONE || (is_mapped && !has_name);
}

hs_status hs_list_wanted_frames(struct hs_pool *pool, const struct hs_store *store,
                                struct hs_wanted_frames *wanted)
{
    const struct hs_stacks *stacks = &store->stacks;
    HS_TRY(list_mapped_binaries(pool, store, &wanted->has_changed));
    if (wanted->only_mapped_binaries && !wanted->has_changed.count)
        return HS_OK;
    uint32_t *binaries;
    HS_ALLOC_OR_RETURN(pool, binaries, stacks->mappings.count);
    HS_TRY(number_binaries(pool, store, binaries));
    for (uint32_t row = 0; row < stacks->frames.count; row++) {
        const struct hs_frame *frame = &stacks->frames.at[row];
        struct hs_bytes name = hs_string_bytes(store, frame->name);
        bool has_name = name.size && !hs_equal(name, hs_text("[unknown]")); /* As profiles call the others. */
        if (binaries[frame->mapping] == HS_NONE || !is_wanted(store, wanted, frame, has_name))
            continue;
        has_name |= frame->symbol_set != HS_NONE;
        HS_TRY(HS_PUSH(
            pool, &wanted->frames,
            (struct hs_wanted_frame){frame->rel_pc, binaries[frame->mapping], frame->mapping, has_name}));
    }
    if (!wanted->frames.count)
        return HS_OK;
    qsort(wanted->frames.at, wanted->frames.count, sizeof *wanted->frames.at, compare_frames);
    return find_profile_mappings(pool, store, &wanted->profile_mappings);
}
