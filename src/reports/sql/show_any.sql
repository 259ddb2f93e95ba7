SELECT 1 FROM heap_graph_object LIMIT 1;
