/* Finds the next entry, in each kind of storage. */
#include "analysis/objects/walk_state.h"

static const struct hs_graph *graph_of(const struct hs_walk *walk)
{
    return &walk->reader->store->graph;
}

/* A node that comes twice is refused at once, so that no entry does. */
static hs_status meet(struct hs_walk *walk, uint32_t node)
{
    struct hs_pool *pool = walk->reader->pool;
    for (uint32_t i = 0; i < HS_MIN(walk->met_count, HS_LISTED_NODES); i++)
        if (walk->first_met[i] == node)
            return hs_note_flaw(walk->reader, HS_FLAW_CIRCLE);
    if (walk->met_count < HS_LISTED_NODES) {
        walk->first_met[walk->met_count++] = node;
        return HS_OK;
    }
    hs_u64_array *words = &walk->met.words;
    if (!words->at) { /* A large block is not touched until it is used, unlike an array that is extended. */
        words->count = words->capacity = hs_object_count(graph_of(walk)) / 64 + 1;
        HS_ALLOC_OR_RETURN(pool, words->at, words->count);
    }
    if (hs_bits_has(&walk->met, node))
        return hs_note_flaw(walk->reader, HS_FLAW_CIRCLE);
    hs_bits_set(&walk->met, node);
    return hs_check_cancelled_at(pool->env, ++walk->met_count);
}

static bool has_link(const struct hs_walk *walk, uint32_t node, const char *paths,
                     struct hs_java_value *value)
{
    return node != HS_NONE && hs_read_members(walk->reader->store, node, HS_NONE, paths, value) &&
           value->type == HS_JAVA_OBJECT;
}

static hs_status read_link(struct hs_walk *walk, uint32_t node, const char *paths, uint32_t *target)
{
    struct hs_java_value value;
    if (!has_link(walk, node, paths, &value))
        return hs_note_flaw(walk->reader, HS_FLAW_LAYOUT);
    *target = hs_object_in(value);
    return HS_OK;
}

hs_status hs_rewind_chain(struct hs_walk *walk)
{
    for (uint32_t earlier = walk->node; earlier != HS_NONE;) {
        walk->node = earlier;
        HS_TRY(meet(walk, earlier));
        HS_TRY(read_link(walk, earlier, walk->layout->previous, &earlier));
    }
    hs_free(walk->reader->pool, walk->met.words.at);
    walk->met = (struct hs_bits){0};
    walk->met_count = 0;
    return HS_OK;
}

static hs_status read_node(struct hs_walk *walk, uint32_t node, struct hs_entry *entry)
{
    const struct hs_collection_layout *layout = walk->layout;
    if ((layout->key && !has_link(walk, node, layout->key, &entry->key)) ||
        !has_link(walk, node, layout->value, &entry->value))
        return hs_note_flaw(walk->reader, HS_FLAW_LAYOUT);
    entry->exists = true;
    return HS_OK;
}

/* Lock-free collections mark a dead node by making it its own value. */
static hs_status read_linked_node(struct hs_walk *walk, uint32_t node, struct hs_entry *entry)
{
    const struct hs_collection_layout *layout = walk->layout;
    HS_TRY(read_node(walk, node, entry));
    const uint32_t value = hs_object_in(entry->value);
    struct hs_java_value is_entry;
    if ((layout->traits & HS_GAPS && (value == HS_NONE || value == node)) ||
        (layout->traits & HS_WEAK_KEYS && hs_object_in(entry->key) == HS_NONE) ||
        (layout->presence &&
         hs_read_members(walk->reader->store, node, HS_NONE, layout->presence, &is_entry) && is_entry.type &&
         !is_entry.bits))
        entry->exists = false;
    return HS_OK;
}

static hs_status check_presence(struct hs_walk *walk, uint32_t index, bool *is_present)
{
    struct hs_java_array *array = &walk->presence_array;
    const bool has_bits = array->type != HS_JAVA_INT;
    const uint32_t place = has_bits ? index / 64 : index;
    if (place >= (array->type ? array->length : hs_is_whole_number(walk->presence)))
        return hs_note_flaw(walk->reader, HS_FLAW_SIZE);
    int64_t word = (array->type ? hs_read_element(graph_of(walk), array, place) : walk->presence).bits;
    *is_present = has_bits ? (uint64_t)word >> index % 64 & 1 : word >= 0;
    return HS_OK;
}

/* Each of the steps below moves on by a place or a node, which need not be an entry. */

static hs_status step_in_array(struct hs_walk *walk, struct hs_entry *entry, bool *has_ended)
{
    const struct hs_collection_layout *layout = walk->layout;
    const struct hs_graph *graph = graph_of(walk);
    const unsigned stride = hs_slots_per_entry(walk);
    if (layout->traits & HS_GAPS && walk->place < walk->places)
        walk->place = hs_next_filled(graph, &walk->array, walk->place * stride) / stride;
    if ((*has_ended = walk->place >= walk->places))
        return HS_OK;
    if (walk->array.lacks_data)
        return hs_note_flaw(walk->reader, HS_FLAW_NO_VALUES);
    uint64_t place = (uint64_t)walk->first + walk->place++;
    const uint32_t index = (uint32_t)(layout->traits & HS_RING ? place % walk->array.length : place);
    if (layout->traits & HS_PAIRS)
        entry->key = hs_read_element(graph, &walk->array, 2 * index);
    else if (layout->keys)
        entry->key = hs_read_element(graph, &walk->key_array, index);
    entry->value = walk->array.type ? hs_read_element(graph, &walk->array, stride * index + stride - 1)
                                    : hs_reference_to(HS_NONE);
    entry->exists = true;
    if (layout->presence)
        return check_presence(walk, index, &entry->exists);
    return layout->value ? read_node(walk, hs_object_in(entry->value), entry) : HS_OK;
}

/* While a table grows, the entries of a bucket move to two in the next. */
static hs_status wait_for_moved(struct hs_walk *walk, uint32_t table, uint32_t index)
{
    struct hs_java_array larger;
    if (table == HS_NONE || !hs_open_array(walk->reader->store, table, &larger) ||
        larger.type != HS_JAVA_OBJECT || larger.length != 2 * (uint64_t)walk->array.length)
        return hs_note_flaw(walk->reader, HS_FLAW_LAYOUT);
    HS_TRY(HS_PUSH(walk->reader->pool, &walk->waiting,
                   hs_object_in(hs_read_element(graph_of(walk), &larger, index + walk->array.length))));
    return HS_PUSH(walk->reader->pool, &walk->waiting,
                   hs_object_in(hs_read_element(graph_of(walk), &larger, index)));
}

static hs_status enter_bucket(struct hs_walk *walk, bool *has_ended)
{
    const struct hs_collection_layout *layout = walk->layout;
    struct hs_java_value link;
    if (walk->waiting.count) {
        walk->node = walk->waiting.at[--walk->waiting.count];
    } else {
        uint32_t index = hs_next_filled(graph_of(walk), &walk->array, walk->place);
        if ((*has_ended = index >= walk->array.length))
            return HS_OK;
        walk->place = index + 1;
        uint32_t head = hs_object_in(hs_read_element(graph_of(walk), &walk->array, index));
        if (layout->forward && has_link(walk, head, layout->forward, &link))
            return wait_for_moved(walk, hs_object_in(link), index);
        walk->node = head;
    }
    if (layout->bin && has_link(walk, walk->node, layout->bin, &link))
        walk->node = hs_object_in(link);
    return HS_OK;
}

static hs_status step_in_chain(struct hs_walk *walk, struct hs_entry *entry, bool *has_ended)
{
    const uint32_t node = walk->node;
    if (node == HS_NONE && walk->layout->storage == HS_IN_BUCKETS)
        return enter_bucket(walk, has_ended);
    if ((*has_ended = node == HS_NONE))
        return HS_OK;
    HS_TRY(meet(walk, node));
    HS_TRY(read_link(walk, node, walk->layout->next, &walk->node));
    const uint32_t head = walk->layout->traits & HS_CLOSED ? hs_object_in(walk->source) : HS_NONE;
    if (walk->node == head)
        walk->node = HS_NONE;
    return node == head ? HS_OK : read_linked_node(walk, node, entry);
}

static hs_status step_in_tree(struct hs_walk *walk, struct hs_entry *entry, bool *has_ended)
{
    while (walk->node != HS_NONE) {
        HS_TRY(meet(walk, walk->node));
        HS_TRY(HS_PUSH(walk->reader->pool, &walk->waiting, walk->node));
        HS_TRY(read_link(walk, walk->node, "left", &walk->node));
    }
    if ((*has_ended = !walk->waiting.count))
        return HS_OK;
    const uint32_t node = walk->waiting.at[--walk->waiting.count];
    HS_TRY(read_link(walk, node, "right", &walk->node));
    return read_node(walk, node, entry);
}

static hs_status step_in_segments(struct hs_walk *walk, struct hs_entry *entry, bool *has_ended)
{
    if (walk->inner)
        HS_TRY(hs_next_entry(walk->inner, entry));
    if (entry->exists)
        return HS_OK;
    if (walk->inner)
        hs_free(walk->reader->pool, walk->inner->met.words.at);
    hs_free(walk->reader->pool, walk->inner);
    walk->inner = NULL;
    uint32_t index = hs_next_filled(graph_of(walk), &walk->array, walk->place);
    if ((*has_ended = index >= walk->array.length))
        return HS_OK;
    walk->place = index + 1;
    uint32_t segment = hs_object_in(hs_read_element(graph_of(walk), &walk->array, index));
    HS_TRY(meet(walk, segment));
    HS_TRY(hs_start_inner_walk(walk, segment, &walk->inner));
    return walk->inner->layout->traits & HS_PART ? HS_OK : hs_note_flaw(walk->reader, HS_FLAW_LAYOUT);
}

/* A sublist does this at its first step, so that its size can be had without it. */
/* NOLINTNEXTLINE(misc-no-recursion): the start of a walk limits its wrappers. */
static hs_status reach_first(struct hs_walk *walk)
{
    uint32_t count = walk->first;
    walk->first = 0;
    return hs_skip_entries(walk->inner, count);
}

static hs_status step_in_another(struct hs_walk *walk, struct hs_entry *entry, bool *has_ended)
{
    const struct hs_collection_layout *layout = walk->layout;
    if ((*has_ended = layout->first && walk->given == walk->size.value))
        return HS_OK;
    HS_TRY(reach_first(walk));
    HS_TRY(hs_next_entry(walk->inner, entry));
    *has_ended = !entry->exists;
    if (layout->traits & (HS_ONLY_KEYS | HS_ONLY_VALUES))
        *entry = (struct hs_entry){.value = layout->traits & HS_ONLY_KEYS ? entry->key : entry->value,
                                   .exists = entry->exists};
    if (!layout->keys)
        return HS_OK;
    struct hs_entry key;
    HS_TRY(hs_next_entry(walk->inner_keys, &key));
    entry->key = key.value;
    return key.exists == entry->exists ? HS_OK : hs_note_flaw(walk->reader, HS_FLAW_SIZE);
}

static hs_status step_in_fields(struct hs_walk *walk, struct hs_entry *entry, bool *has_ended)
{
    if ((*has_ended = walk->place == walk->places))
        return HS_OK;
    bool is_second = walk->place++ && walk->layout->second;
    *entry = (struct hs_entry){walk->keys, is_second ? walk->second : walk->source, true};
    return HS_OK;
}

static void resolve_markers(const struct hs_walk *walk, struct hs_entry *entry)
{
    if (walk->layout->traits & HS_TOMBSTONES && hs_is_marker(walk, entry->value, HS_MEANS_NO_ENTRY))
        entry->exists = false;
    if (!(walk->layout->traits & (HS_GAPS | HS_WEAK_KEYS)))
        return;
    if (hs_is_marker(walk, entry->key, HS_MEANS_NULL))
        entry->key = hs_reference_to(HS_NONE);
    if (hs_is_marker(walk, entry->value, HS_MEANS_NULL))
        entry->value = hs_reference_to(HS_NONE);
}

hs_status hs_next_entry(struct hs_walk *walk, struct hs_entry *entry)
{
    static hs_status (*const steps[])(struct hs_walk *, struct hs_entry *, bool *) = {
        [HS_IN_NOTHING] = step_in_fields,    [HS_IN_FIELDS] = step_in_fields,  [HS_IN_ARRAY] = step_in_array,
        [HS_IN_BUCKETS] = step_in_chain,     [HS_IN_CHAIN] = step_in_chain,    [HS_IN_TREE] = step_in_tree,
        [HS_IN_SEGMENTS] = step_in_segments, [HS_IN_ANOTHER] = step_in_another};
    const struct hs_collection_layout *layout = walk->layout;
    bool has_ended = false;
    if (walk->javascript.kind) {
        *entry = hs_next_javascript_entry(walk->reader->store, &walk->javascript);
        return hs_check_cancelled_at(walk->reader->pool->env, ++walk->given);
    }
    do {
        *entry = (struct hs_entry){0};
        HS_TRY(steps[layout->storage](walk, entry, &has_ended));
        resolve_markers(walk, entry);
    } while (!entry->exists && !has_ended);
    walk->given += entry->exists;
    /* A plain wrapper leaves the check to what it wraps. */
    bool is_exact = walk->size.present && !(layout->traits & HS_ROUGH_SIZE) &&
                    (layout->storage != HS_IN_ANOTHER || layout->first);
    if (is_exact && (has_ended ? walk->given != walk->size.value : walk->given > walk->size.value))
        return hs_note_flaw(walk->reader, HS_FLAW_SIZE);
    return hs_check_cancelled_at(walk->reader->pool->env, walk->given + 1);
}

/* NOLINTNEXTLINE(misc-no-recursion): the start of a walk limits its wrappers. */
hs_status hs_skip_entries(struct hs_walk *walk, uint32_t count)
{
    const struct hs_collection_layout *layout = walk->layout;
    if (!count)
        return HS_OK;
    if (!walk->javascript.kind && (hs_is_dense(layout) || layout->storage == HS_IN_FIELDS)) {
        walk->given = walk->place += HS_MIN(count, walk->places - walk->place);
        return HS_OK;
    }
    if (layout->storage == HS_IN_ANOTHER) {
        count = layout->first ? HS_MIN(count, (uint32_t)walk->size.value - walk->given) : count;
        walk->given += count;
        HS_TRY(reach_first(walk));
        HS_TRY(hs_skip_entries(walk->inner, count));
        return walk->inner_keys ? hs_skip_entries(walk->inner_keys, count) : HS_OK;
    }
    for (struct hs_entry entry = {.exists = true}; count && entry.exists; count--)
        HS_TRY(hs_next_entry(walk, &entry));
    return HS_OK;
}

hs_status hs_count_entries(struct hs_walk *walk, uint32_t *count)
{
    for (struct hs_entry entry = {.exists = !walk->size.present}; entry.exists;)
        HS_TRY(hs_next_entry(walk, &entry));
    *count = walk->size.present ? (uint32_t)walk->size.value : walk->given;
    return HS_OK;
}

hs_status hs_start_page(struct hs_collection_reader *reader, uint32_t object, int64_t first,
                        struct hs_walk **walk)
{
    HS_TRY(hs_start_walk(reader, object, walk));
    return hs_skip_entries(*walk, (uint32_t)HS_MIN(HS_MAX(first, 0), UINT32_MAX));
}
