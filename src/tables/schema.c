#include "tables/schema.h"

/* clang-format off */
const struct hs_table *const hs_store_tables[] = {
    &hs_graph_table, &hs_class_table, &hs_object_table, &hs_reference_table, &hs_object_address_table,
    &hs_java_thread_table, &hs_thread_frame_table, &hs_frame_object_table, &hs_thread_callsite_table, &hs_oome_details_table,
    &hs_snapshot_table, &hs_snapshot_node_table, &hs_snapshot_eldest_table,

    &hs_heap_profile_table, &hs_sampling_table, &hs_allocation_table, &hs_callsite_table, &hs_frame_table,
    &hs_mapping_table, &hs_symbol_table, &hs_perf_sample_table, &hs_perf_session_table,
    &hs_stack_sample_table, &hs_heap_error_table,

    &hs_aggregate_profile_table, &hs_aggregate_sample_table, &hs_sample_label_table,
    &hs_intrinsic_profile_table, &hs_intrinsic_sample_table,

    &hs_process_table, &hs_thread_table, &hs_package_table, &hs_counter_table, &hs_counter_track_table,
    &hs_process_track_table, &hs_perf_track_table, &hs_smaps_table, &hs_memory_mappings_table,

    &hs_stats_table, &hs_warning_table, &hs_metadata_table, &hs_bounds_table,
};
/* clang-format on */

const size_t hs_store_table_count = HS_COUNT(hs_store_tables);
