/* The tables of heap dumps. */
#include "tables/schema.h"

static const struct hs_graph *graph_of(const void *store)
{
    return &((const struct hs_store *)store)->graph;
}

static const struct hs_column graph_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the dump."},
    {"ts", HS_INTEGER(struct hs_graph_dump, ts), .doc = "When it was taken; its objects' graph_sample_ts."},
    {"upid", HS_INTEGER(struct hs_graph_dump, upid), .refers_to = &hs_process_table, .doc = "The process."},
    {"dump_reason", HS_TEXT(struct hs_graph_dump, reason), .doc = "OOME if an OutOfMemoryError caused it."},
    {"heap_size", HS_INTEGER(struct hs_graph_dump, heap_size),
     .doc = "Bytes allocated by the runtime's own count, if it gave one."},
};

const struct hs_table hs_graph_table = {
    "heap_graph",
    "Java heap dumps and V8 snapshots. A dump is known by its process and time.",
    HS_STORE_ROWS(graph.dumps),
    HS_COLUMNS(graph_columns),
};

static const struct hs_column class_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the class; an object's type_id."},
    {"name", HS_TEXT(struct hs_class, name),
     .doc = "As dumped. `java.lang.Class<X>` holds the static fields of X. NULL if it was never described."},
    {"deobfuscated_name", HS_TEXT(struct hs_class, deobfuscated_name),
     .doc = "The name in the source, if a mapping gave one."},
    {"location", HS_TEXT(struct hs_class, location), .doc = "The APK, JAR or dex file that it came from."},
    {"superclass_id", HS_ROW_OR_NULL(struct hs_class, superclass), .doc = "The class that it extends."},
    {"classloader_id", HS_ROW_OR_NULL(struct hs_class, loader),
     .doc = "The heap_graph_object that loaded it."},
    {"kind", HS_TEXT(struct hs_class, kind),
     .doc = "KIND_NORMAL, KIND_ARRAY, KIND_WEAK_REFERENCE and so on."},
};

const struct hs_table hs_class_table = {
    "heap_graph_class",
    "Classes. Each dump has its own rows.",
    HS_STORE_ROWS(graph.classes),
    HS_COLUMNS(class_columns),
};

static struct hs_cell object_upid(const void *store, uint32_t object)
{
    return hs_integer(HS_RUN_OF(&graph_of(store)->runs, object)->upid);
}

static struct hs_cell object_ts(const void *store, uint32_t object)
{
    return hs_integer(HS_RUN_OF(&graph_of(store)->runs, object)->ts);
}

static struct hs_cell object_self_size(const void *store, uint32_t object)
{
    return hs_integer(hs_ints_get(&graph_of(store)->self_sizes, object));
}

static struct hs_cell object_native_size(const void *store, uint32_t object)
{
    return hs_integer(hs_sparse_get(&graph_of(store)->native_sizes, object));
}

static struct hs_cell object_set(const void *store, uint32_t object)
{
    return hs_row_or_null(graph_of(store)->first_references.at[object]);
}

static bool find_object_by_set(const void *store, int64_t set, struct hs_range *objects)
{
    const struct hs_graph *graph = graph_of(store);
    *objects = (struct hs_range){0, 0};
    if (set >= 0 && set < graph->targets.count) {
        uint32_t owner = hs_owner_of(graph, (uint32_t)set);
        if (graph->first_references.at[owner] == set)
            *objects = (struct hs_range){owner, owner + 1};
    }
    return true;
}

static struct hs_cell object_reachable(const void *store, uint32_t object)
{
    return hs_integer(graph_of(store)->path_lengths[object] > 0);
}

static struct hs_cell object_heap_type(const void *store, uint32_t object)
{
    const struct hs_graph *graph = graph_of(store);
    return hs_string_cell(graph->labels[graph->object_labels.at[object].heap_type]);
}

static struct hs_cell object_class(const void *store, uint32_t object)
{
    return hs_row_or_null(graph_of(store)->object_classes.at[object]);
}

static struct hs_cell object_root_type(const void *store, uint32_t object)
{
    const struct hs_graph *graph = graph_of(store);
    return hs_string_cell(graph->labels[graph->object_labels.at[object].root_type]);
}

static struct hs_cell object_root_distance(const void *store, uint32_t object)
{
    return hs_integer((int64_t)graph_of(store)->path_lengths[object] - 1);
}

static struct hs_cell object_data(const void *store, uint32_t object)
{
    const struct hs_graph *graph = graph_of(store);
    const struct hs_marks *in_file = &graph->values.has_data;
    if (hs_bits_has(&in_file->bits, object))
        return hs_integer((int64_t)graph->object_data.count + hs_marks_below(in_file, object));
    return hs_integer_if(hs_sparse_has(&graph->data_rows, object), hs_sparse_get(&graph->data_rows, object));
}

static const struct hs_column object_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the object. It is not its address."},
    {"upid", HS_DERIVED(HS_TYPE_INTEGER, object_upid), .doc = "The process."},
    {"graph_sample_ts", HS_DERIVED(HS_TYPE_INTEGER, object_ts), .doc = "When its dump was taken."},
    {"self_size", HS_DERIVED(HS_TYPE_INTEGER, object_self_size), .doc = "Its own bytes in the heap."},
    {"native_size", HS_DERIVED(HS_TYPE_INTEGER, object_native_size),
     .doc = "Native bytes that are freed when it dies: by a NativeAllocationRegistry, or as a JVM's direct "
            "buffer."},
    {"reference_set_id", HS_DERIVED(HS_TYPE_INTEGER, object_set), .find = find_object_by_set,
     .doc = "Its rows in heap_graph_reference; NULL if it has none."},
    {"reachable", HS_DERIVED(HS_TYPE_INTEGER, object_reachable), .needs_reach = true,
     .doc = "1 if a root keeps it alive. Weak, phantom and finalizer referents do not count; soft ones do, "
            "and so does an object that waits to be finalized."},
    {"heap_type", HS_DERIVED(HS_TYPE_TEXT, object_heap_type),
     .doc = "HEAP_TYPE_APP, HEAP_TYPE_ZYGOTE or HEAP_TYPE_BOOT_IMAGE, if known. In HPROF: app, zygote, image "
            "or empty."},
    {"type_id", HS_DERIVED(HS_TYPE_INTEGER, object_class), .refers_to = &hs_class_table,
     .doc = "Its heap_graph_class. NULL if it is referred to but missing from the dump."},
    {"root_type", HS_DERIVED(HS_TYPE_TEXT, object_root_type),
     .doc = "Why it is a root, such as ROOT_JNI_GLOBAL, or JNI_GLOBAL in HPROF; NULL if it is none."},
    {"root_distance", HS_DERIVED(HS_TYPE_INTEGER, object_root_distance), .needs_reach = true,
     .doc = "The fewest references from a root: 0 for a root, -1 if unreachable."},
    {"object_data_id", HS_DERIVED(HS_TYPE_INTEGER, object_data), .refers_to = &hs_object_table,
     .doc = "Its heap_graph_object_data, if the dump has values for it."},
};

const struct hs_table hs_object_table = {
    "heap_graph_object",
    "The objects of all heap dumps.",
    HS_STORE_ROWS(graph.object_classes),
    HS_COLUMNS(object_columns),
};

static struct hs_cell reference_set(const void *store, uint32_t reference)
{
    return hs_integer(hs_marks_floor(&graph_of(store)->set_starts, reference));
}

static bool find_references_by_set(const void *store, int64_t set, struct hs_range *references)
{
    const struct hs_graph *graph = graph_of(store);
    bool exists =
        set >= 0 && set < graph->targets.count && hs_bits_has(&graph->set_starts.bits, (uint32_t)set);
    *references = exists ? hs_set_at(graph, (uint32_t)set) : (struct hs_range){0, 0};
    return true;
}

static struct hs_cell reference_owner(const void *store, uint32_t reference)
{
    return hs_integer(hs_owner_of(graph_of(store), reference));
}

static bool find_references_by_owner(const void *store, int64_t owner, struct hs_range *references)
{
    const struct hs_graph *graph = graph_of(store);
    bool exists = owner >= 0 && owner < hs_object_count(graph);
    *references = exists ? hs_references_of(graph, (uint32_t)owner) : (struct hs_range){0, 0};
    return !graph->has_replaced_sets;
}

static struct hs_cell reference_target(const void *store, uint32_t reference)
{
    return hs_row_or_null(graph_of(store)->targets.at[reference]);
}

static struct hs_field field_of(const void *store, uint32_t reference)
{
    return hs_field_of(graph_of(store), hs_owner_of(graph_of(store), reference), reference);
}

static struct hs_cell reference_field_name(const void *store, uint32_t reference)
{
    return hs_string_cell(field_of(store, reference).name);
}

static struct hs_cell reference_field_type(const void *store, uint32_t reference)
{
    const struct hs_graph *graph = graph_of(store);
    if (!hs_class_of(graph, hs_owner_of(graph, reference))->name_as_target)
        return hs_string_cell(field_of(store, reference).type_name);
    uint32_t target = graph->targets.at[reference];
    return hs_string_cell(target == HS_NONE ? graph->values.unknown_type
                                            : hs_class_of(graph, target)->name_as_target);
}

static struct hs_cell reference_deobfuscated_name(const void *store, uint32_t reference)
{
    return hs_string_cell(field_of(store, reference).deobfuscated_name);
}

static const struct hs_column reference_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the reference."},
    {"reference_set_id", HS_DERIVED(HS_TYPE_INTEGER, reference_set), .sorted = true,
     .find = find_references_by_set, .refers_to = &hs_object_table,
     .doc = "Shared by the references of one object: the id of the first."},
    {"owner_id", HS_DERIVED(HS_TYPE_INTEGER, reference_owner), .find = find_references_by_owner,
     .refers_to = &hs_object_table, .doc = "The heap_graph_object that holds the reference."},
    {"owned_id", HS_DERIVED(HS_TYPE_INTEGER, reference_target), .refers_to = &hs_object_table,
     .doc = "The heap_graph_object that it points to; NULL for a null reference."},
    {"field_name", HS_DERIVED(HS_TYPE_TEXT, reference_field_name), .has_element_names = true,
     .doc = "The declaring class, a dot and the field. For an array element, NULL; in HPROF, `[0]`, `[1]` "
            "and so on."},
    {"field_type_name", HS_DERIVED(HS_TYPE_TEXT, reference_field_type),
     .doc = "The field's declared type; in HPROF, the target's class. In a V8 snapshot, the kind of edge, "
            "such as `property`, `context` or `weak`."},
    {"deobfuscated_field_name", HS_DERIVED(HS_TYPE_TEXT, reference_deobfuscated_name),
     .doc = "The field's name in the source, if a mapping gave one."},
};

const struct hs_table hs_reference_table = {
    "heap_graph_reference",
    "The reference fields and array elements of objects, null ones included, except in HPROF.",
    HS_STORE_ROWS(graph.targets),
    HS_COLUMNS(reference_columns),
};

static struct hs_cell object_address(const void *store, uint32_t object)
{
    struct hs_object_header header = hs_read_object(&graph_of(store)->values, object).header;
    return hs_integer_if(header.tag, (int64_t)header.id);
}

static const struct hs_column address_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "The heap_graph_object."},
    {"address", HS_DERIVED(HS_TYPE_INTEGER, object_address), .refers_to = &hs_object_table,
     .doc = "Its id in an HPROF dump; NULL in a Perfetto trace. `printf('%#x', address)` shows it as other "
            "tools do."},
};

const struct hs_table hs_object_address_table = {
    "heap_graph_object_address",
    "The address of each object, read from the HPROF file on demand.",
    HS_STORE_ROWS(graph.object_classes),
    HS_COLUMNS(address_columns),
    .reads_files = true,
};

static const struct hs_column thread_callsite_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the row."},
    {"heap_graph_id", HS_INTEGER(struct hs_thread_callsite, dump), .doc = "The dump."},
    {"utid", HS_INTEGER(struct hs_thread_callsite, utid), .doc = "The thread."},
    {"callsite_id", HS_ROW_OR_NULL(struct hs_thread_callsite, callsite),
     .doc = "Its stack_profile_callsite."},
};

const struct hs_table hs_thread_callsite_table = {
    "heap_graph_thread_callsite",
    "The stack that ran out of memory, for dumps that an OutOfMemoryError caused.",
    HS_STORE_ROWS(graph.thread_callsites),
    HS_COLUMNS(thread_callsite_columns),
};

static const struct hs_column oome_details_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the row."},
    {"heap_graph_id", HS_INTEGER(struct hs_oome_details, dump), .doc = "The dump."},
    {"allocation_size_bytes", HS_INTEGER(struct hs_oome_details, allocation_size),
     .doc = "The allocation that failed."},
    {"total_bytes_free", HS_INTEGER(struct hs_oome_details, total_bytes_free),
     .doc = "Free bytes in the heap."},
    {"free_bytes_until_oom", HS_INTEGER(struct hs_oome_details, free_bytes_until_oom),
     .doc = "Bytes left below the heap's limit."},
    {"error_msg", HS_TEXT(struct hs_oome_details, message), .doc = "The error's message."},
};

const struct hs_table hs_oome_details_table = {
    "android_heap_graph_java_oome_details",
    "The OutOfMemoryError that caused a dump.",
    HS_STORE_ROWS(graph.oome_details),
    HS_COLUMNS(oome_details_columns),
};
