WITH shown AS MATERIALIZED (
  SELECT *, heap_graph_display(id, iif(:limit < 0, -1, 1000)) AS value, heap_graph_length(id) AS length,
    heap_graph_entries_error(id, :offset, :limit) AS error,
    (SELECT printf('0x%x', address) FROM heap_graph_object_address WHERE id = :object AND address NOT NULL) AS address,
    (SELECT node_id FROM heap_graph_v8_node WHERE id = :object) AS node_id,
    (SELECT printf('%s:%d:%d', script, line_number, column_number) FROM heap_graph_v8_node WHERE id = :object AND script NOT NULL)
      AS defined_at,
    (SELECT root_type FROM heap_graph_object WHERE id = :object) AS root_type
  FROM heap_graph_retained_object WHERE id = :object
)
SELECT id AS object_id, address, node_id, class_name, value, length, self_size,
  retained_size + retained_native_size AS retained_size, retained_count, dominator_id, root_type, defined_at,
  ifnull(:preface, '') || printf('Object %d', id) || coalesce(' at ' || address, ' (@' || node_id || ')', '') || ' is '
  || iif(class_name IS NULL, 'missing from the dump', _report_value(id, value, 1)) || '.'
  || iif(node_id NOT NULL AND length NOT NULL AND value GLOB '* of * to *',
    ' A snapshot leaves out the entries that have only small integers, booleans or null.', '')
  || ifnull(iif(class_name GLOB '*()', ' It is', ' Its class is') || ' defined at ' || defined_at || '.', '') AS answer,
  'It takes ' || _report_bytes(self_size) || CASE
    WHEN depth IS NULL THEN ', and is garbage: no root reaches it.'
    ELSE ', and retains ' || _report_bytes(retained_size + retained_native_size) || ' in '
      || _report_counted(retained_count, 'object') || '. ' || CASE
        WHEN dominator_id NOT NULL THEN printf('Its dominator is object %d, %s.', dominator_id,
          _report_value(dominator_id, heap_graph_display(dominator_id, 40), 1))
        WHEN root_type NOT NULL THEN 'It is a root.'
        ELSE 'It has no dominator, as it is held from several roots.'
      END || iif(is_soft, ' Only soft references hold it.', '')
  END AS held,
  'Its entries cannot be listed: '
  || iif(length IS NULL, ifnull(error, heap_graph_entries_error(id)), error) || '.' AS problem
FROM shown;
