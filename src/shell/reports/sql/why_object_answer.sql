SELECT CAST(id AS TEXT) AS target, depth NOT NULL AS instance_count,
  printf('Object %d (%s) ', id, ifnull(report_java(class_name), '?'))
  || iif(depth IS NULL, 'is garbage: no root reaches it.', 'retains '
    || report_bytes(retained_size + retained_native_size) || ' in ' || report_counted(retained_count, 'object') || '.')
  AS answer
FROM heap_graph_retained_object WHERE id = ${object};
