SELECT * FROM heap_graph_notes(:dump);
