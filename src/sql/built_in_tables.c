#include "sql/built_in_tables.h"

#include "sql/function_module.h"
#include "sql/parted_module.h"
#include "sql/table_module.h"

static const struct hs_table *const derived_tables[] = {
    &hs_damage_table,
    &hs_catalog_table,
    &hs_catalog_column_table,
    &hs_object_data_table,
    &hs_primitive_table,
    &hs_duplicate_string_table,
    &hs_duplicate_array_table,
    &hs_sparse_array_table,
    &hs_collection_table,
    &hs_holder_waste_table,
    &hs_retained_object_table,
    &hs_retained_class_table,
    &hs_path_class_tree_table,
    &hs_dominator_class_tree_table,
    &hs_path_tree_object_table,
    &hs_dominator_tree_object_table,
    &hs_unfollowed_table,
    &hs_finalizer_queue_table,
    &hs_call_forest_table,
    &hs_allocation_forest_table,
    &hs_frame_function_table,
    &hs_profile_total_table,
    &hs_plain_retained_object_table,
    &hs_plain_retained_class_table,
    &hs_field_waste_table,
    &hs_retained_thread_table,
    &hs_object_thread_table,
    &hs_declared_field_table,
};

static const struct hs_parted_table *const parted_tables[] = {
    &hs_function_table, &hs_library_table, &hs_flame_tree_table, &hs_path_tree_table, &hs_plain_path_table};

static const struct hs_table_function *const table_functions[] = {
    &hs_root_path_function,
    &hs_class_paths_function,
    &hs_flamegraph_function,
    &hs_ancestor_callsites_function,
    &hs_annotated_callstack_function,
    &hs_object_path_function,
    &hs_accumulations_function,
    &hs_heap_stack_tree_function,
    &hs_aggregate_stack_tree_function,
    &hs_holder_tree_function,
    &hs_path_steps_function,
    &hs_source_steps_function,
    &hs_retained_set_function,
    &hs_fields_function,
    &hs_entries_function,
    &hs_entry_page_function,
    &hs_referrers_function,
    &hs_find_function,
    &hs_stack_groups_function,
    &hs_stack_sites_function,
    &hs_covered_sizes_function,
    &hs_classes_by_name_function,
    &hs_matching_strings_function,
    &hs_loader_pins_function,
    &hs_all_loader_pins_function,
    &hs_group_function,
    &hs_without_function,
    &hs_holders_function,
    &hs_field_targets_function,
    &hs_path_objects_function,
    &hs_dominated_function,
    &hs_dominated_entries_function,
    &hs_dominated_page_function,
    &hs_instance_page_function,
    &hs_without_reference_function,
    &hs_graph_flame_function,
    &hs_stack_flame_function,
    &hs_largest_objects_function,
    &hs_largest_class_paths_function,
    &hs_large_paths_function,
    &hs_large_holders_function,
};

struct hs_built_in hs_built_in_at(size_t index)
{
    if (index < hs_store_table_count)
        return (struct hs_built_in){hs_store_tables[index]};
    index -= hs_store_table_count;
    if (index < HS_COUNT(derived_tables))
        return (struct hs_built_in){derived_tables[index]};
    index -= HS_COUNT(derived_tables);
    if (index < HS_COUNT(parted_tables))
        return (struct hs_built_in){&parted_tables[index]->table, .parted = parted_tables[index]};
    index -= HS_COUNT(parted_tables);
    if (index < HS_COUNT(table_functions))
        return (struct hs_built_in){&table_functions[index]->table, .function = table_functions[index]};
    return (struct hs_built_in){0};
}

hs_status hs_register_built_in_tables(struct hs_database *database)
{
    struct hs_built_in built_in;
    for (size_t i = 0; (built_in = hs_built_in_at(i)).table; i++)
        HS_TRY(built_in.function ? hs_register_table_function(database, built_in.function)
               : built_in.parted ? hs_register_parted_table(database, built_in.parted)
                                 : hs_register_table(database, built_in.table));
    return HS_OK;
}
