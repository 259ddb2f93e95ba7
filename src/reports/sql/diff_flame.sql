-- The flame graph. A node that is large on either side has its sizes on both.
SELECT CAST(id AS TEXT) AS id, CAST(parent_id AS TEXT) AS parent_id, heap_site_label(name, field_name) AS name,
  cumulative_size AS size, before_cumulative_size AS before_size
FROM change WHERE change.id IN heap_large_sites!(change, cumulative_size, :size)
  OR change.id IN heap_large_sites!(change, before_cumulative_size, :before_size);
