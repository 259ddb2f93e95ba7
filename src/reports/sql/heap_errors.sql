INCLUDE PERFETTO MODULE heapsql.errors;

-- Misuses of the heap.
SELECT kind, occurrences, pid, address, block_size, offset, summary,
  heap_stack(allocation_callsite_id, :skip, :keep_allocators) AS allocation_stack,
  heap_stack(free_callsite_id, :skip, :keep_allocators) AS free_stack,
  heap_stack(found_callsite_id, :skip, :keep_allocators) AS found_stack, count(*) OVER () AS _all_rows
FROM heap_error_summary ORDER BY first_id LIMIT :limit;
