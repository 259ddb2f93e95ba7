#include "trackers/stacks.h"

/* Breakpad module ids are already text. */
enum { BREAKPAD_ID_SIZE = 33 };

hs_status hs_intern_build_id(struct hs_store *store, struct hs_bytes raw, hs_string *id)
{
    if (raw.size == BREAKPAD_ID_SIZE)
        return hs_intern(store, raw, id);
    struct hs_buffer hex = hs_buffer_new(&store->pool);
    hs_buffer_add_hex(&hex, raw);
    hs_status status = hs_intern_buffer(store, &hex, id);
    hs_free(&store->pool, hex.bytes.at);
    return status;
}

hs_status hs_add_mapping(struct hs_store *store, const struct hs_mapping *mapping, uint32_t *row)
{
    if (hs_starts_with(hs_string_bytes(store, mapping->name), "/data/local/tmp/") &&
        !hs_string_bytes(store, mapping->build_id).size)
        hs_count(store, HS_STAT_SYMBOLIZATION_TMP_BUILD_ID_NOT_FOUND);
    *row = store->stacks.mappings.count;
    return HS_PUSH(&store->pool, &store->stacks.mappings, *mapping);
}

hs_status hs_add_synthetic_mapping(struct hs_store *store, const char *name, uint32_t *row)
{
    struct hs_mapping mapping = {.end = -1};
    HS_TRY(hs_intern_text(store, name, &mapping.name));
    HS_TRY(hs_intern_text(store, "", &mapping.build_id));
    return hs_add_mapping(store, &mapping, row);
}

hs_status hs_share_mapping(struct hs_stack_tracker *tracker, uint64_t scope, const struct hs_mapping *mapping,
                           uint32_t *row)
{
    struct hs_bytes key = HS_KEY(scope, mapping->name, mapping->build_id, mapping->exact_offset,
                                 mapping->start_offset, mapping->start, mapping->end, mapping->load_bias);
    uint32_t *known;
    HS_TRY(hs_dict_slot(tracker->pool, &tracker->shared_mappings, key, &known));
    if (*known == HS_NONE)
        HS_TRY(hs_add_mapping(tracker->store, mapping, known));
    *row = *known;
    return HS_PUSH(tracker->pool, &tracker->shared_in_turn, *row);
}

hs_status hs_share_named_mapping(struct hs_stack_tracker *tracker, hs_string name, uint32_t *row)
{
    *row = hs_map_get(&tracker->named_mappings, name);
    if (*row != HS_NONE)
        return HS_OK;
    HS_TRY(hs_add_synthetic_mapping(tracker->store, "[unknown]", row));
    if (name)
        tracker->store->stacks.mappings.at[*row].name = name;
    return hs_map_put(tracker->pool, &tracker->named_mappings, name, *row);
}

static hs_status track_frame(struct hs_stack_tracker *tracker, struct hs_bytes key, struct hs_frame frame,
                             const struct hs_source_place *place, uint32_t *row)
{
    struct hs_store *store = tracker->store;
    uint32_t *known;
    HS_TRY(hs_dict_slot(tracker->pool, &tracker->frames, key, &known));
    if (*known == HS_NONE) {
        frame.symbol_set = place ? store->stacks.symbols.count : HS_NONE;
        if (place) {
            struct hs_symbol symbol = {frame.symbol_set, frame.name, place->file, place->line, HS_NULL};
            HS_TRY(HS_PUSH(&store->pool, &store->stacks.symbols, symbol));
        }
        *known = store->stacks.frames.count;
        HS_TRY(HS_PUSH(&store->pool, &store->stacks.frames, frame));
    }
    *row = *known;
    return HS_OK;
}

hs_status hs_track_frame(struct hs_stack_tracker *tracker, uint32_t mapping, int64_t rel_pc, hs_string name,
                         struct hs_source_place place, uint32_t *row)
{
    struct hs_frame frame = {.mapping = mapping, .rel_pc = rel_pc, .name = name};
    return track_frame(tracker, HS_KEY(hs_pair(mapping, name), rel_pc), frame,
                       place.file || place.line.present ? &place : NULL, row);
}

hs_status hs_track_synthetic_frame(struct hs_stack_tracker *tracker, uint32_t mapping, hs_string name,
                                   struct hs_source_place place, uint32_t *row)
{
    struct hs_bytes key =
        HS_KEY(hs_pair(mapping, name), hs_pair(place.file, place.line.present), place.line.value);
    return track_frame(tracker, key, (struct hs_frame){.mapping = mapping, .name = name}, &place, row);
}

/* A new stack ends in a chain of new callsites, so most are the row right after their parent. Only the
 * others are in the hash map, which makes it several times smaller. */
hs_status hs_track_call(struct hs_stack_tracker *tracker, uint32_t frame, uint32_t *callsite)
{
    struct hs_stacks *stacks = &tracker->store->stacks;
    uint32_t parent = *callsite;
    uint32_t adjacent = parent == HS_NONE ? 0 : parent + 1;
    if (adjacent < stacks->callsites.count) {
        const struct hs_callsite *row = &stacks->callsites.at[adjacent];
        bool is_adjacent = row->parent == parent && row->frame == frame;
        *callsite = is_adjacent ? adjacent : hs_map_get(&tracker->callsites, hs_pair(parent, frame));
        if (*callsite != HS_NONE)
            return HS_OK;
        HS_TRY(
            hs_map_put(tracker->pool, &tracker->callsites, hs_pair(parent, frame), stacks->callsites.count));
    }
    uint32_t depth = parent == HS_NONE ? 0 : stacks->callsites.at[parent].depth + 1;
    *callsite = stacks->callsites.count;
    return HS_PUSH(&tracker->store->pool, &stacks->callsites, (struct hs_callsite){parent, frame, depth});
}

static bool same_frame(const struct hs_stacks *stacks, const struct hs_frame *a, const struct hs_frame *b)
{
    const struct hs_mapping *a_mapping = &stacks->mappings.at[a->mapping];
    const struct hs_mapping *b_mapping = &stacks->mappings.at[b->mapping];
    return a->name == b->name && a->rel_pc == b->rel_pc && a_mapping->name == b_mapping->name &&
           a_mapping->build_id == b_mapping->build_id && a_mapping->start == b_mapping->start;
}

bool hs_same_stack(const struct hs_stacks *stacks, uint32_t a, uint32_t b)
{
    const struct hs_callsite *callsites = stacks->callsites.at;
    if (callsites[a].depth != callsites[b].depth)
        return false;
    for (; a != b; a = callsites[a].parent, b = callsites[b].parent)
        if (!same_frame(stacks, &stacks->frames.at[callsites[a].frame],
                        &stacks->frames.at[callsites[b].frame]))
            return false;
    return true;
}
