-- A snapshot leaves out small numbers, and has an object for null.
WITH unknown(text, key_text) AS MATERIALIZED (
  SELECT '(a number or empty)',
    iif(_heap_target(id, '<table>') IS NULL, '(a symbol or accessor)', '(a number or empty)')
  FROM heap_graph_v8_node WHERE id = :object
)
SELECT position, key_id, key, value_id AS id, class_name, retained_size + retained_native_size AS retained_size, value,
  CASE
    WHEN key_id NOT NULL THEN _report_value(key_id, heap_graph_display(key_id, 40), 0)
    WHEN max(key NOT NULL) OVER () THEN coalesce(key, (SELECT key_text FROM unknown), 'null')
  END AS key_text,
  _report_value(value_id, coalesce(heap_graph_display(value_id, 100), value, (SELECT text FROM unknown)), 0) AS text,
  :length - :offset AS _all_rows
FROM heap_graph_entry_page(:object, :offset, :limit) LEFT JOIN heap_graph_retained_object AS held ON held.id = value_id;
