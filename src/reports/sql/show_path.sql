SELECT retained_size + retained_native_size AS size, fingerprint, heap_path(id) AS path, heap_short_path(id) AS short_path
FROM heap_graph_retained_object, heap_graph_object_path(id) WHERE id = :object;
