SELECT position, key_id, key, value_id AS id, class_name, retained_size + retained_native_size AS retained_size, value,
  CASE
    WHEN key_id NOT NULL THEN _report_value(key_id, heap_graph_display(key_id, 40), 0)
    WHEN max(key NOT NULL) OVER () THEN ifnull(key, 'null')
  END AS key_text,
  _report_value(value_id, ifnull(heap_graph_display(value_id, 100), value), 0) AS text, :length - :offset AS _all_rows
FROM heap_graph_entry_page(:object, :offset, :limit) LEFT JOIN heap_graph_retained_object AS held ON held.id = value_id;
