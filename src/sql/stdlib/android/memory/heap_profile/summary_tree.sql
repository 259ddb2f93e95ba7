INCLUDE PERFETTO MODULE callstacks.stack_profile;

-- The stacks of all allocations, with processes, heaps and dumps added together.
CREATE PERFETTO VIEW android_heap_profile_summary_tree AS
SELECT
  id, parent_id, name, mapping_name, source_file, line_number, self_size, cumulative_size, self_alloc_size,
  cumulative_alloc_size
FROM __heapsql_allocation_forest
WHERE self_size IS NOT NULL;
