-- The flame graph. A node that is large on either side has its sizes on both.
SELECT hash, parent_hash, substr(name, 1, 400) AS name, size, self_size, pruned_size, pruned_count, before_size,
  before_self_size, before_pruned_size
FROM heap_flame_changes(:before, :dump, 'unreleased', :skip, :keep_allocators, FALSE, NULL, NULL, 4000);
