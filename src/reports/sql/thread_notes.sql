SELECT * FROM heap_graph_notes(:dump) WHERE kind IN ('out_of_memory', 'virtual_threads');
