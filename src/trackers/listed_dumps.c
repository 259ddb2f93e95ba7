#include "trackers/listed_dumps.h"

static hs_status note_new_record(struct hs_store *store, struct hs_record_run file, uint32_t object,
                                 const struct hs_listed_object *listed)
{
    struct hs_values *values = &store->graph.values;
    const struct hs_record_run *last = values->runs.count ? &HS_LAST(&values->runs) : &file;
    if (!values->runs.count || last->file != file.file || last->id_size != file.id_size ||
        last->reference_size != file.reference_size || last->lacks_array_data != file.lacks_array_data ||
        listed->offset - last->base > UINT32_MAX ||
        object - last->first_object != values->offsets.count - last->first_offset) {
        file.first_object = object;
        file.first_offset = values->offsets.count;
        file.base = listed->offset;
        HS_TRY(HS_PUSH(&store->pool, &values->runs, file));
    }
    HS_TRY(HS_PUSH(&store->pool, &values->offsets, (uint32_t)(listed->offset - HS_LAST(&values->runs).base)));
    return listed->has_data ? hs_bits_add(&store->pool, &values->has_data.bits, object) : HS_OK;
}

static hs_status note_repeated_record(struct hs_store *store, uint32_t object,
                                      const struct hs_listed_object *listed)
{
    struct hs_values *values = &store->graph.values;
    HS_TRY(hs_bits_add(&store->pool, &values->has_data.bits, object));
    if (!listed->has_data)
        hs_bits_clear(&values->has_data.bits, object);
    return hs_sparse_set(&store->pool, &values->moved, object, (int64_t)listed->offset);
}

hs_status hs_dump_list_objects(struct hs_dump *dump, struct hs_record_run file, const uint64_t *ids,
                               const struct hs_listed_object *objects, uint32_t count)
{
    struct hs_graph_tracker *tracker = dump->tracker;
    struct hs_store *store = tracker->store;
    struct hs_graph *graph = &store->graph;
    HS_TRY(HS_EXTEND(tracker->pool, &tracker->mentioned, count));
    HS_TRY(hs_dump_mention(dump, ids, count, tracker->mentioned.at));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t object = tracker->mentioned.at[i];
        HS_TRY(graph->object_classes.at[object] == HS_NONE
                   ? note_new_record(store, file, object, &objects[i])
                   : note_repeated_record(store, object, &objects[i]));
        graph->object_classes.at[object] = objects[i].class;
        graph->object_labels.at[object].heap_type = objects[i].heap_type;
        HS_TRY(hs_ints_set(&store->pool, &graph->self_sizes, object, objects[i].self_size));
    }
    return HS_OK;
}

static hs_status count_missing(struct hs_dump *dump, uint32_t owner)
{
    dump->missing_link_count++;
    if (!dump->may_have_archive ||
        !(hs_class_of(&dump->tracker->store->graph, owner)->traits & HS_CLASS_OBJECT_ARRAY))
        return HS_OK;
    if (!dump->missing_elements.count || HS_LAST(&dump->missing_elements).array != owner)
        HS_TRY(HS_PUSH(&dump->pool, &dump->missing_elements, (struct hs_missing_elements){owner}));
    HS_LAST(&dump->missing_elements).count++;
    return HS_OK;
}

hs_status hs_dump_link(struct hs_dump *dump, const uint64_t *ids, const struct hs_link *links, uint32_t count)
{
    struct hs_graph_tracker *tracker = dump->tracker;
    struct hs_pool *pool = &tracker->store->pool;
    struct hs_graph *graph = &tracker->store->graph;
    HS_TRY(HS_EXTEND(tracker->pool, &tracker->mentioned, count));
    HS_TRY(HS_RESERVE(pool, &graph->targets, count));
    hs_numbers_of(&dump->objects, ids, count, tracker->mentioned.at);
    dump->link_count += count;
    for (uint32_t i = 0; i < count; i++) {
        if (tracker->mentioned.at[i] == HS_NONE) {
            HS_TRY(count_missing(dump, links[i].owner));
            if (!links[i].may_dangle)
                continue;
        }
        uint32_t reference = graph->targets.count++;
        uint32_t *first = &graph->first_references.at[links[i].owner];
        graph->targets.at[reference] = tracker->mentioned.at[i];
        if (*first == HS_NONE) {
            *first = reference;
            dump->next_place = 0;
            HS_TRY(hs_marks_add(pool, &graph->set_starts, reference));
            HS_TRY(HS_PUSH(pool, &graph->set_owners, links[i].owner));
        }
        if (links[i].place != dump->next_place) {
            HS_TRY(hs_marks_add(pool, &graph->after_gap, reference));
            HS_TRY(HS_PUSH(pool, &graph->gap_totals, links[i].place - (reference - *first)));
        }
        dump->next_place = links[i].place + 1;
    }
    return HS_OK;
}
