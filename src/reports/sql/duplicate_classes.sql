-- The classes that several loaders have loaded.
SELECT * FROM first_rows!((SELECT * FROM heap_graph_duplicate_classes(:dump) ORDER BY loader_count DESC, size DESC, name), size, :limit);
