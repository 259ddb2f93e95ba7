INCLUDE PERFETTO MODULE heapsql.survivors;

-- The objects that are new, by V8's ids.
SELECT name, size, count, survivor_count, object_id, _all_rows, _all_size
FROM first_rows!(heap_graph_new_objects(:before, :dump), size, :limit);
