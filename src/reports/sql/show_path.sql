SELECT retained_size + retained_native_size AS size, fingerprint, heap_path(id) AS path
FROM heap_graph_retained_object, heap_graph_object_path(id) WHERE id = :object;
