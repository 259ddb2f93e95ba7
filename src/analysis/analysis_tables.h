/* The tables that are computed rather than stored. Those whose names start with `__heapsql_` serve the
 * modules in src/sql/stdlib, and are neither documented nor promised. */
#ifndef HS_ANALYSIS_ANALYSIS_TABLES_H
#define HS_ANALYSIS_ANALYSIS_TABLES_H

#include "analysis/table_function.h"
#include "tables/schema.h"

/* A table too big to compute whole. Its first columns are those of `keys`, which has a row for each part,
 * and a query computes only the parts whose keys it can match. */
struct hs_parted_table {
    struct hs_table table; /* `sized_like` is about one part. */
    const struct hs_table *keys;
    /* Gives the source of one part, in memory from `pool`. */
    hs_status (*compute)(struct hs_store *store, const struct hs_parted_table *table, uint32_t part,
                         struct hs_pool *pool, const void **source);
};

extern const struct hs_table hs_retained_object_table, hs_retained_class_table, hs_path_class_tree_table,
    hs_dominator_class_tree_table, hs_path_tree_object_table, hs_dominator_tree_object_table,
    hs_unfollowed_table, hs_finalizer_queue_table, hs_call_forest_table, hs_allocation_forest_table,
    hs_frame_function_table, hs_profile_total_table, hs_plain_retained_object_table,
    hs_plain_retained_class_table;

extern const struct hs_table hs_damage_table;

extern const struct hs_table hs_object_data_table, hs_primitive_table, hs_duplicate_string_table,
    hs_duplicate_array_table, hs_sparse_array_table, hs_field_waste_table;

extern const struct hs_parted_table hs_function_table, hs_library_table, hs_flame_tree_table,
    hs_path_tree_table, hs_plain_path_table;

extern const struct hs_table_function hs_root_path_function, hs_class_paths_function, hs_flamegraph_function,
    hs_ancestor_callsites_function, hs_annotated_callstack_function, hs_object_path_function,
    hs_accumulations_function, hs_heap_stack_tree_function, hs_aggregate_stack_tree_function,
    hs_stack_sites_function, hs_covered_sizes_function, hs_classes_by_name_function, hs_retained_set_function;

extern const struct hs_table_function hs_stack_groups_function, hs_matching_strings_function,
    hs_loader_pins_function, hs_all_loader_pins_function;
extern const struct hs_table hs_retained_thread_table, hs_object_thread_table;
extern const struct hs_table_function hs_holder_tree_function, hs_path_steps_function,
    hs_source_steps_function, hs_large_paths_function, hs_large_holders_function,
    hs_largest_class_paths_function;

extern const struct hs_table hs_declared_field_table;
extern const struct hs_table_function hs_group_function, hs_without_function, hs_holders_function,
    hs_field_targets_function, hs_path_objects_function, hs_dominated_function, hs_largest_objects_function;

extern const struct hs_table_function hs_instance_page_function, hs_dominated_page_function,
    hs_dominated_entries_function, hs_without_reference_function, hs_graph_flame_function,
    hs_stack_flame_function;

/* The rows of heap_graph_accumulations, by dump. */
extern const struct hs_derived_kind hs_accumulations_kind;

extern const struct hs_table hs_collection_table, hs_holder_waste_table;
extern const struct hs_table_function hs_fields_function, hs_entries_function, hs_entry_page_function,
    hs_referrers_function, hs_find_function;

#endif
