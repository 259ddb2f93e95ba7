SELECT EXISTS (SELECT 1 FROM heap_graph_v8_snapshot) AS has_snapshot FROM heap_graph_object LIMIT 1;
