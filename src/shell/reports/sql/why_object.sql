SELECT 1 FROM heap_graph_object WHERE id = ${object};
