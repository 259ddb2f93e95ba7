SELECT * FROM heap_graph_waste(:dump, :limit, :show_values);
