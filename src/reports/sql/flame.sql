-- The flame graph.
SELECT CAST(id AS TEXT) AS id, CAST(parent_id AS TEXT) AS parent_id, heap_site_label(name, field_name) AS name,
  cumulative_size AS size, NULL AS before_size
FROM site WHERE site.id IN heap_large_sites!(site, cumulative_size, :size);
