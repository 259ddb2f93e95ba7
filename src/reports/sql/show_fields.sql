SELECT name, declared_in, type, value_id AS id, class_name, retained_size + retained_native_size AS retained_size, value,
  CASE
    WHEN type = 'object' THEN _report_value(value_id, heap_graph_display(value_id, 100), 0)
    WHEN type = 'char' THEN '''' || value || ''''
    ELSE value
  END AS text,
  count(*) OVER () AS _all_rows
FROM heap_graph_fields(:object) LEFT JOIN heap_graph_retained_object AS held ON held.id = value_id
ORDER BY name GLOB '[<$]*' OR name GLOB 'shadow$_*', name LIMIT :limit;
