#include "sql/built_in_tables.h"

#include "sql/function_module.h"
#include "sql/parted_module.h"
#include "sql/table_module.h"

static const struct hs_table *const derived_tables[] = {
    &hs_damage_table,
    &hs_object_data_table,
    &hs_primitive_table,
    &hs_duplicate_string_table,
    &hs_duplicate_array_table,
    &hs_sparse_array_table,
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
};

static const struct hs_parted_table *const parted_tables[] = {
    &hs_function_table, &hs_library_table, &hs_flame_tree_table, &hs_path_tree_table, &hs_plain_path_table};

static const struct hs_table_function *const table_functions[] = {
    &hs_root_path_function,          &hs_class_paths_function,         &hs_flamegraph_function,
    &hs_ancestor_callsites_function, &hs_annotated_callstack_function, &hs_object_path_function,
    &hs_accumulations_function,      &hs_heap_stack_tree_function,     &hs_aggregate_stack_tree_function,
    &hs_holder_tree_function,        &hs_retained_set_function,
};

static hs_status register_tables(struct hs_database *database, const struct hs_table *const *tables,
                                 size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (tables[i]->doc)
            HS_TRY(hs_catalog_add(database->store, tables[i], 0));
        HS_TRY(hs_register_table(database, tables[i]));
    }
    return HS_OK;
}

hs_status hs_register_built_in_tables(struct hs_database *database)
{
    database->store->catalog_tables.count = database->store->catalog_columns.count = 0;
    HS_TRY(register_tables(database, hs_store_tables, hs_store_table_count));
    HS_TRY(register_tables(database, derived_tables, HS_COUNT(derived_tables)));
    for (size_t i = 0; i < HS_COUNT(parted_tables); i++) {
        if (parted_tables[i]->table.doc)
            HS_TRY(hs_catalog_add(database->store, &parted_tables[i]->table, 0));
        HS_TRY(hs_register_parted_table(database, parted_tables[i]));
    }
    for (size_t i = 0; i < HS_COUNT(table_functions); i++) {
        HS_TRY(
            hs_catalog_add(database->store, &table_functions[i]->table, table_functions[i]->argument_count));
        HS_TRY(hs_register_table_function(database, table_functions[i]));
    }
    return HS_OK;
}
