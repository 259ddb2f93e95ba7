-- The flame graph.
SELECT hash, parent_hash, substr(name, 1, 400) AS name, size, self_size, pruned_size, pruned_count
FROM heap_flame(:dump, :measure, :skip, :keep_allocators, FALSE, NULL, NULL, 4000);
