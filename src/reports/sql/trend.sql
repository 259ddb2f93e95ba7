SELECT * FROM heap_trend(:dump);
