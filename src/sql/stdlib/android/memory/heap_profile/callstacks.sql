INCLUDE PERFETTO MODULE callstacks.stack_profile;

-- The stacks of a table with callsite_id, size, count, alloc_size and alloc_count, and the sums of the last
-- four. Where calls were inlined, the innermost function has the sums.
CREATE PERFETTO MACRO _android_heap_profile_callstacks_for_allocations(allocations TableOrSubquery)
RETURNS TableOrSubquery AS (
  WITH __heapsql_sums AS MATERIALIZED (
    SELECT
      callsite_id, sum(size) AS size, sum(count) AS count, sum(alloc_size) AS alloc_size,
      sum(alloc_count) AS alloc_count
    FROM $allocations
    GROUP BY callsite_id
  )
  SELECT
    id, parent_id, name, mapping_name, source_file, line_number,
    coalesce(size, 0) AS self_size,
    coalesce(count, 0) AS self_count,
    coalesce(alloc_size, 0) AS self_alloc_size,
    coalesce(alloc_count, 0) AS self_alloc_count
  FROM __heapsql_nodes_with_sums!(__heapsql_sums)
);
