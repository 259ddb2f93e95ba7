#include "analysis/objects/sweeps.h"

#include "analysis/objects/members.h"

struct run {
    const struct hs_sweep *sweep;
    hs_array *found; /* By chunk. */
};

struct reader {
    struct hs_store store;
    struct hs_dump_files files;
};

static hs_status visit_chunk(void *context, uint32_t chunk, struct hs_worker *worker)
{
    const struct run *run = context;
    const struct hs_sweep *sweep = run->sweep;
    const struct hs_dump_files *files = sweep->store->graph.values.files;
    HS_TRY(hs_check_cancelled(&worker->env));
    struct reader *reader = worker->state;
    if (!reader) {
        HS_ALLOC_OR_RETURN(&worker->pool, reader, 1);
        worker->state = reader;
        reader->store = *sweep->store;
        reader->store.pool = hs_pool_new(&worker->env);
        if (files) {
            reader->files = hs_dump_files_again(files, &worker->pool);
            reader->store.graph.values.files = &reader->files;
        }
    }
    hs_status status = sweep->visit(sweep->context, &reader->store, hs_chunk_rows(chunk, sweep->count),
                                    &worker->pool, &run->found[chunk]);
    HS_TRY(hs_take_read_failure(&reader->files));
    return status;
}

static hs_status gather(const struct hs_sweep *sweep, struct hs_pool *scratch, struct hs_pool *pool,
                        void *rows)
{
    const uint32_t chunks = hs_chunk_count(sweep->count);
    struct run run = {sweep};
    HS_ALLOC_OR_RETURN(scratch, run.found, chunks);
    HS_TRY(hs_parallel_for(scratch, chunks, visit_chunk, &run));
    for (uint32_t chunk = 0; chunk < chunks; chunk++) {
        HS_TRY(hs_array_append(pool, rows, sweep->row_size, run.found[chunk].at, run.found[chunk].count));
        hs_free(scratch, run.found[chunk].at);
    }
    return HS_OK;
}

hs_status hs_sweep(const struct hs_sweep *sweep, struct hs_pool *pool, void *rows)
{
    struct hs_pool scratch = hs_pool_new(pool->env);
    hs_status status = gather(sweep, &scratch, pool, rows);
    hs_pool_clear(&scratch);
    return status;
}

static hs_status pick_instances(const void *classes, const struct hs_store *store, struct hs_range objects,
                                struct hs_pool *pool, void *found)
{
    const uint32_t *types = store->graph.object_classes.at;
    for (uint32_t object = objects.begin; object < objects.end; object++)
        if (hs_bits_has(classes, types[object]))
            HS_TRY(HS_PUSH(pool, (hs_u32_array *)found, object));
    return HS_OK;
}

hs_status hs_list_instances(const struct hs_store *store, const struct hs_bits *classes, struct hs_pool *pool,
                            hs_u32_array *objects)
{
    return hs_sweep(
        &(struct hs_sweep){store, hs_object_count(&store->graph), sizeof(uint32_t), pick_instances, classes},
        pool, objects);
}

static hs_status list_class_objects(struct hs_derivation derivation, void *objects)
{
    const struct hs_graph *graph = &derivation.store->graph;
    struct hs_bits classes = {0};
    for (uint32_t type = 0; type < graph->classes.count; type++)
        if (hs_class_stood_for(hs_string_bytes(derivation.store, graph->classes.at[type].name)).data)
            HS_TRY(hs_bits_add(derivation.scratch, &classes, type));
    return hs_list_instances(derivation.store, &classes, derivation.kept, objects);
}

static void list_arrays(struct hs_image *image, void *objects)
{
    HS_IMAGE_ARRAY(image, *(hs_u32_array *)objects);
}

const struct hs_derived_kind hs_class_objects_kind = {sizeof(hs_u32_array), list_class_objects,
                                                      "class_objects", HS_SHARED, list_arrays};
