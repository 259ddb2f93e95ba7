#include "tables/cache/store_image.h"

static void image_system(struct hs_image *image, struct hs_system *system)
{
    HS_IMAGE_ARRAY(image, system->processes);
    HS_IMAGE_ARRAY(image, system->threads);
    HS_IMAGE_ARRAY(image, system->packages);
    HS_IMAGE_ARRAY(image, system->tracks);
    HS_IMAGE_ARRAY(image, system->process_tracks);
    HS_IMAGE_ARRAY(image, system->perf_tracks);
    HS_IMAGE_ARRAY(image, system->counters);
    HS_IMAGE_ARRAY(image, system->smaps);
}

static void image_profiles(struct hs_image *image, struct hs_store *store)
{
    HS_IMAGE_ARRAY(image, store->stacks.mappings);
    HS_IMAGE_ARRAY(image, store->stacks.frames);
    HS_IMAGE_ARRAY(image, store->stacks.callsites);
    HS_IMAGE_ARRAY(image, store->stacks.symbols);
    HS_IMAGE_ARRAY(image, store->heap_profiles.errors);
    HS_IMAGE_ARRAY(image, store->heap_profiles.dumps);
    HS_IMAGE_ARRAY(image, store->heap_profiles.runs);
    HS_IMAGE_ARRAY(image, store->heap_profiles.callsites);
    hs_image_ints(image, &store->heap_profiles.counts);
    hs_image_ints(image, &store->heap_profiles.sizes);
    HS_IMAGE_ARRAY(image, store->cpu_profiles.perf_samples);
    HS_IMAGE_ARRAY(image, store->cpu_profiles.stack_samples);
    HS_IMAGE_ARRAY(image, store->cpu_profiles.session_sequences);
    HS_IMAGE_ARRAY(image, store->aggregates.profiles);
    HS_IMAGE_ARRAY(image, store->aggregates.samples);
    HS_IMAGE_ARRAY(image, store->aggregates.labels);
}

static void image_values(struct hs_image *image, struct hs_values *values)
{
    HS_IMAGE_ARRAY(image, values->runs);
    HS_IMAGE_ARRAY(image, values->offsets);
    hs_image_sparse(image, &values->moved);
    hs_image_marks(image, &values->has_data);
    HS_IMAGE_ARRAY(image, values->fields);
}

static void image_snapshots(struct hs_image *image, struct hs_snapshots *snapshots)
{
    HS_IMAGE_ARRAY(image, snapshots->rows);
    HS_IMAGE_ARRAY(image, snapshots->node_ids);
    HS_IMAGE_ARRAY(image, snapshots->eldest);
    hs_image_sparse(image, &snapshots->capacities);
    HS_IMAGE_ARRAY(image, snapshots->definitions);
    hs_image_ints(image, &snapshots->node_definitions);
    hs_image_ints(image, &snapshots->text_ends);
    hs_image_marks(image, &snapshots->with_text);
    HS_IMAGE_ARRAY(image, snapshots->texts);
    hs_image_bits(image, &snapshots->keyed);
    hs_image_bits(image, &snapshots->bypassed);
    hs_image_bits(image, &snapshots->detours);
    hs_image_bits(image, &snapshots->repeats);
    HS_IMAGE_ARRAY(image, snapshots->ephemerons);
}

static void image_graph(struct hs_image *image, struct hs_graph *graph)
{
    HS_IMAGE_ARRAY(image, graph->dumps);
    HS_IMAGE_ARRAY(image, graph->classes);
    HS_IMAGE_ARRAY(image, graph->fields);
    HS_IMAGE_ARRAY(image, graph->layouts);
    HS_IMAGE_ARRAY(image, graph->object_classes);
    HS_IMAGE_ARRAY(image, graph->first_references);
    hs_image_ints(image, &graph->self_sizes);
    HS_IMAGE_ARRAY(image, graph->object_labels);
    hs_image_sparse(image, &graph->native_sizes);
    hs_image_sparse(image, &graph->data_rows);
    HS_IMAGE_ARRAY(image, graph->runs);
    HS_IMAGE_ARRAY(image, graph->targets);
    hs_image_marks(image, &graph->set_starts);
    hs_image_marks(image, &graph->named);
    hs_image_marks(image, &graph->after_gap);
    HS_IMAGE_ARRAY(image, graph->set_owners);
    HS_IMAGE_ARRAY(image, graph->own_fields);
    HS_IMAGE_ARRAY(image, graph->gap_totals);
    hs_image_bits(image, &graph->unfollowed);
    HS_IMAGE_ARRAY(image, graph->object_data);
    HS_IMAGE_ARRAY(image, graph->primitives);
    image_values(image, &graph->values);
    image_snapshots(image, &graph->snapshots);
    HS_IMAGE_ARRAY(image, graph->threads);
    HS_IMAGE_ARRAY(image, graph->thread_frames);
    HS_IMAGE_ARRAY(image, graph->frame_objects);
    HS_IMAGE_ARRAY(image, graph->thread_callsites);
    HS_IMAGE_ARRAY(image, graph->oome_details);
}

void hs_image_store(struct hs_image *image, struct hs_store *store)
{
    hs_image_strings(image, &store->strings);
    image_system(image, &store->system);
    image_profiles(image, store);
    image_graph(image, &store->graph);
    HS_IMAGE_ARRAY(image, store->stats.rows);
    HS_IMAGE_ARRAY(image, store->stats.scopes);
    hs_image_dict(image, &store->stats.indexed_rows);
    HS_IMAGE_ARRAY(image, store->stats.warnings);
    HS_IMAGE_ARRAY(image, store->metadata);
    HS_IMAGE_ARRAY(image, store->bounds);
    HS_IMAGE_ARRAY(image, store->realtime);
    HS_IMAGE_ARRAY(image, store->monotonic);
}
