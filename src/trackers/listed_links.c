#include "trackers/listed_dumps.h"

void hs_reset_links(struct hs_link_batch *batch)
{
    batch->targets.count = batch->set_owners.count = batch->first_references.count = 0;
    batch->gap_totals.count = batch->set_starts.words.count = batch->after_gap.words.count = 0;
    batch->missing_elements.count = 0;
    batch->link_count = batch->missing_count = 0;
}

static __attribute__((noinline)) hs_status count_missing(const struct hs_dump *dump, struct hs_pool *pool,
                                                         struct hs_link_batch *batch, uint32_t owner)
{
    batch->missing_count++;
    if (!dump->may_have_archive ||
        !(hs_class_of(&dump->tracker->store->graph, owner)->traits & HS_CLASS_OBJECT_ARRAY))
        return HS_OK;
    if (!batch->missing_elements.count || HS_LAST(&batch->missing_elements).array != owner)
        HS_TRY(HS_PUSH(pool, &batch->missing_elements, (struct hs_missing_elements){owner}));
    HS_LAST(&batch->missing_elements).count++;
    return HS_OK;
}

/* Sets and gaps start at random, so nothing branches on them. There is room, and no link is to be dropped. */
static void append_links(struct hs_link_batch *batch, const struct hs_link *links, uint32_t count)
{
    uint32_t *targets = batch->targets.at;
    uint32_t *owners = batch->set_owners.at + batch->set_owners.count;
    uint32_t *firsts = batch->first_references.at + batch->first_references.count;
    uint32_t *gaps = batch->gap_totals.at + batch->gap_totals.count;
    uint32_t owner = batch->set_owners.count ? owners[-1] : HS_NONE;
    uint32_t first = batch->set_owners.count ? firsts[-1] : 0;
    uint32_t next_place = batch->next_place;
    uint32_t reference = batch->targets.count;
    for (const uint32_t end = reference + count; reference < end;) {
        const uint32_t word = reference / 64;
        uint64_t set_starts = 0;
        uint64_t after_gap = 0;
        for (const uint32_t word_end = HS_MIN(end, word * 64 + 64); reference < word_end;
             reference++, links++) {
            const struct hs_link link = *links;
            const uint32_t starts_set = link.owner != owner;
            const uint32_t follows_gap = link.place != (next_place & (starts_set - 1));
            first ^= (first ^ reference) & -starts_set;
            targets[reference] = link.target;
            *owners = owner = link.owner;
            *firsts = reference;
            *gaps = link.place - (reference - first);
            owners += starts_set;
            firsts += starts_set;
            gaps += follows_gap;
            set_starts |= (uint64_t)starts_set << reference % 64;
            after_gap |= (uint64_t)follows_gap << reference % 64;
            next_place = link.place + 1;
        }
        batch->set_starts.words.at[word] |= set_starts;
        batch->after_gap.words.at[word] |= after_gap;
    }
    batch->targets.count = reference;
    batch->first_references.count = batch->set_owners.count = (uint32_t)(owners - batch->set_owners.at);
    batch->gap_totals.count = (uint32_t)(gaps - batch->gap_totals.at);
    batch->next_place = next_place;
}

hs_status hs_add_links(const struct hs_listed_dump *listed, struct hs_pool *pool, struct hs_link_batch *batch,
                       const struct hs_link *links, uint32_t count)
{
    if (!count)
        return HS_OK;
    HS_TRY(HS_RESERVE(pool, &batch->targets, count));
    HS_TRY(HS_RESERVE(pool, &batch->set_owners, count));
    HS_TRY(HS_RESERVE(pool, &batch->first_references, count));
    HS_TRY(HS_RESERVE(pool, &batch->gap_totals, count));
    HS_TRY(hs_bits_cover(pool, &batch->set_starts, (uint64_t)batch->targets.count + count));
    HS_TRY(hs_bits_cover(pool, &batch->after_gap, (uint64_t)batch->targets.count + count));
    batch->link_count += count;
    uint32_t first = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (HS_LIKELY(links[i].target != HS_NONE))
            continue;
        HS_TRY(count_missing(listed->dump, pool, batch, links[i].owner));
        if (links[i].may_dangle)
            continue;
        append_links(batch, links + first, i - first);
        first = i + 1;
    }
    append_links(batch, links + first, count - first);
    return HS_OK;
}

static hs_status reserve(struct hs_store *store, uint32_t references, uint32_t sets, uint32_t gaps)
{
    HS_TRY(HS_RESERVE(&store->pool, &store->graph.targets, references));
    HS_TRY(HS_RESERVE(&store->pool, &store->graph.set_owners, sets));
    return HS_RESERVE(&store->pool, &store->graph.gap_totals, gaps);
}

/* Few heaps have less. The columns then start large enough for huge pages, and seldom grow. */
hs_status hs_begin_links(struct hs_listed_dump *listed)
{
    struct hs_store *store = listed->dump->tracker->store;
    const uint32_t objects = hs_object_count(&store->graph) - listed->first_object;
    return reserve(store, objects, objects / 2, objects / 4);
}

static void continue_set(const struct hs_listed_dump *listed, const struct hs_graph *graph,
                         struct hs_link_batch *batch)
{
    batch->earlier_in_set = batch->lacks_first_gap = 0;
    if (batch->set_owners.at[0] != listed->last_owner)
        return;
    batch->earlier_in_set = graph->targets.count - listed->last_set;
    hs_bits_clear(&batch->set_starts, 0);
    batch->set_owners.count = 0;
    /* On its own, the batch has counted all places before its first as left out. */
    batch->lacks_first_gap = batch->gap_totals.at[0] == listed->next_place;
    if (batch->lacks_first_gap)
        hs_bits_clear(&batch->after_gap, 0);
}

hs_status hs_place_links(struct hs_listed_dump *listed, struct hs_link_batch *batch)
{
    struct hs_dump *dump = listed->dump;
    struct hs_store *store = dump->tracker->store;
    struct hs_graph *graph = &store->graph;
    dump->link_count += batch->link_count;
    dump->missing_link_count += batch->missing_count;
    HS_TRY(HS_APPEND(&dump->pool, &dump->missing_elements, batch->missing_elements.at,
                     batch->missing_elements.count));
    if (!batch->targets.count)
        return HS_OK;
    continue_set(listed, graph, batch);
    const uint32_t sets = batch->set_owners.count;
    const uint32_t gaps = batch->gap_totals.count - batch->lacks_first_gap;
    if (graph->targets.capacity - graph->targets.count < batch->targets.count ||
        graph->set_owners.capacity - graph->set_owners.count < sets ||
        graph->gap_totals.capacity - graph->gap_totals.count < gaps) {
        pthread_rwlock_wrlock(&listed->moves);
        hs_status status = reserve(store, batch->targets.count, sets, gaps);
        pthread_rwlock_unlock(&listed->moves);
        HS_TRY(status);
    }
    batch->first_reference = graph->targets.count;
    batch->first_set = graph->set_owners.count;
    batch->first_gap = graph->gap_totals.count;
    graph->targets.count += batch->targets.count;
    graph->set_owners.count += sets;
    graph->gap_totals.count += gaps;
    listed->next_place = batch->next_place;
    if (sets) {
        listed->last_owner = HS_LAST(&batch->set_owners);
        listed->last_set = batch->first_reference + HS_LAST(&batch->first_references);
    }
    HS_TRY(hs_marks_append(&store->pool, &graph->set_starts, batch->first_reference, &batch->set_starts));
    return hs_marks_append(&store->pool, &graph->after_gap, batch->first_reference, &batch->after_gap);
}

void hs_write_links(struct hs_listed_dump *listed, const struct hs_link_batch *batch)
{
    struct hs_graph *graph = &listed->dump->tracker->store->graph;
    if (!batch->targets.count)
        return;
    const uint32_t sets = batch->set_owners.count;
    const uint32_t first_reference = batch->first_reference;
    for (uint32_t i = 0; i < sets; i++)
        graph->first_references.at[batch->set_owners.at[i]] = first_reference + batch->first_references.at[i];
    pthread_rwlock_rdlock(&listed->moves);
    memcpy(graph->targets.at + first_reference, batch->targets.at, batch->targets.count * sizeof(uint32_t));
    memcpy(graph->set_owners.at + batch->first_set, batch->set_owners.at, sets * sizeof(uint32_t));
    for (uint32_t i = batch->lacks_first_gap, gap = batch->first_gap; i < batch->gap_totals.count; i++)
        graph->gap_totals.at[gap++] = batch->gap_totals.at[i] - batch->earlier_in_set;
    pthread_rwlock_unlock(&listed->moves);
}
