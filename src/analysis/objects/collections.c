/* heap_graph_collection: the size and the spare room of every collection. */
#include "analysis/analysis_tables.h"
#include "analysis/objects/javascript.h"
#include "analysis/objects/sweeps.h"

struct row {
    uint32_t object, size, capacity, backing;
    int64_t wasted_size;
    enum hs_flaw flaw;
    enum hs_collection_kind kind;
};

typedef HS_ARRAY(struct row) row_array;

struct collections {
    const struct hs_graph *graph;
    row_array rows;
    hs_string kinds[HS_MAP + 1], flaws[HS_FLAW_COUNT];
};

static hs_status measure(struct hs_collection_reader *reader, struct row *row)
{
    struct hs_walk *walk;
    uint32_t size;
    HS_TRY(hs_start_walk(reader, row->object, &walk));
    const struct hs_collection_facts facts = hs_facts_of(walk);
    HS_TRY(hs_count_entries(walk, &size));
    *row = (struct row){row->object, facts.lacks_entries ? HS_NONE : size,
                        facts.capacity.present ? (uint32_t)facts.capacity.value : HS_NONE, facts.backing,
                        hs_unused_bytes(walk, size)};
    return HS_OK;
}

static hs_status measure_some(const void *shared_reader, const struct hs_store *store,
                              struct hs_range objects, struct hs_pool *pool, void *found)
{
    struct hs_pool walks = hs_pool_new(pool->env);
    struct hs_collection_reader reader = *(const struct hs_collection_reader *)shared_reader;
    reader.store = store;
    reader.pool = &walks;
    for (uint32_t object = objects.begin; object < objects.end; object++) {
        const enum hs_collection_kind kind =
            hs_has_trait(&store->graph, object, HS_CLASS_JAVASCRIPT)
                ? hs_javascript_kind_of(store, object)
                : hs_collection_kind_of(reader.classes, store->graph.object_classes.at[object]);
        if (!kind)
            continue;
        struct row row = {object, HS_NONE, HS_NONE, HS_NONE};
        hs_status status = measure(&reader, &row);
        hs_pool_clear(&walks);
        row.flaw = reader.flaw;
        row.kind = kind;
        HS_TRY(row.flaw ? HS_OK : status);
        HS_TRY(HS_PUSH(pool, (row_array *)found, row));
    }
    return HS_OK;
}

static hs_status measure_all(struct hs_derivation derivation, void *result)
{
    static const char *const kinds[] = {
        [HS_LIST] = "list", [HS_SET] = "set", [HS_QUEUE] = "queue", [HS_MAP] = "map"};
    struct collections *all = result;
    struct hs_collection_reader reader;
    HS_TRY(hs_open_collection_reader(derivation.store, derivation.scratch, &reader));
    all->graph = &derivation.store->graph;
    for (size_t kind = HS_LIST; kind < HS_COUNT(kinds); kind++)
        HS_TRY(hs_intern_text(derivation.store, kinds[kind], &all->kinds[kind]));
    for (enum hs_flaw flaw = HS_NO_FLAW + 1; flaw < HS_FLAW_COUNT; flaw++)
        HS_TRY(hs_intern_text(derivation.store, hs_explain_flaw(flaw), &all->flaws[flaw]));
    return hs_sweep(&(struct hs_sweep){derivation.store, hs_object_count(all->graph), sizeof(struct row),
                                       measure_some, &reader},
                    derivation.kept, &all->rows);
}

static void list_arrays(struct hs_image *image, void *all)
{
    HS_IMAGE_ARRAY(image, ((struct collections *)all)->rows);
}

static const struct hs_derived_kind collections_kind = {sizeof(struct collections), measure_all,
                                                        "collections", HS_SHARED_READING_FILES, list_arrays};

static const struct hs_object_run *dump_of(const struct collections *all, uint32_t row)
{
    return HS_RUN_OF(&all->graph->runs, all->rows.at[row].object);
}

static struct hs_cell read_upid(const void *all, uint32_t row)
{
    return hs_integer(dump_of(all, row)->upid);
}

static struct hs_cell read_ts(const void *all, uint32_t row)
{
    return hs_integer(dump_of(all, row)->ts);
}

static struct hs_cell read_class_name(const void *source, uint32_t row)
{
    const struct collections *all = source;
    return hs_string_cell(hs_class_display_name(hs_class_of(all->graph, all->rows.at[row].object)));
}

static struct hs_cell read_kind(const void *source, uint32_t row)
{
    const struct collections *all = source;
    return hs_string_cell(all->kinds[all->rows.at[row].kind]);
}

static struct hs_cell read_wasted_size(const void *all, uint32_t row)
{
    const struct row *collection = &((const struct collections *)all)->rows.at[row];
    return hs_integer_if(!collection->flaw, collection->wasted_size);
}

static struct hs_cell read_error(const void *source, uint32_t row)
{
    const struct collections *all = source;
    return hs_string_cell(all->flaws[all->rows.at[row].flaw]);
}

static const struct hs_column columns[] = {
    {"id", HS_INTEGER(struct row, object), .sorted = true, .refers_to = &hs_object_table,
     .doc = "The heap_graph_object."},
    {"upid", HS_DERIVED(HS_TYPE_INTEGER, read_upid), .doc = "The process."},
    {"graph_sample_ts", HS_DERIVED(HS_TYPE_INTEGER, read_ts), .doc = "When its dump was taken."},
    {"class_name", HS_DERIVED(HS_TYPE_TEXT, read_class_name), .refers_to = &hs_class_table,
     .doc = "Its class, which may be a program's subclass of a collection."},
    {"kind", HS_DERIVED(HS_TYPE_TEXT, read_kind), .doc = "`list`, `set`, `queue` or `map`."},
    {"size", HS_ROW_OR_NULL(struct row, size),
     .doc = "The number of its entries. In a V8 snapshot, of those that have an object, and NULL if its "
            "table shows that there are more."},
    {"capacity", HS_ROW_OR_NULL(struct row, capacity),
     .doc = "The entries or buckets that its array has room for. NULL if it has none that can grow."},
    {"wasted_size", HS_DERIVED(HS_TYPE_INTEGER, read_wasted_size),
     .doc =
         "The bytes of that array's unused slots. They count with the backing collection if there is one."},
    {"backing_id", HS_ROW_OR_NULL(struct row, backing), .refers_to = &hs_object_table,
     .doc = "The collection that it wraps or is a view of, such as a HashSet's HashMap."},
    {"error", HS_DERIVED(HS_TYPE_TEXT, read_error),
     .doc = "Why it cannot be read, if so. The figures are then NULL."},
};

const struct hs_table hs_collection_table = {
    "heap_graph_collection",
    "Every collection that heap_graph_entries knows, garbage included. Computed on first use.",
    HS_ROWS(struct collections, rows),
    HS_COLUMNS(columns),
    .derived = &collections_kind,
    .sized_like = &hs_object_table,
};
