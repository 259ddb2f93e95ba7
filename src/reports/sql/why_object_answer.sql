SELECT CAST(id AS TEXT) AS target, depth NOT NULL AS instance_count,
  retained_size + retained_native_size AS retained_size, retained_soft_size AS soft_size,
  printf('Object %d (%s) ', id, ifnull(_report_java(class_name), '?'))
  || iif(depth IS NULL, 'is garbage: no root reaches it.', 'retains '
    || _report_bytes(retained_size + retained_native_size) || ' in ' || _report_counted(retained_count, 'object') || '.')
  || CASE
    WHEN is_soft THEN ' Only soft references hold it.'
    WHEN retained_soft_size THEN ' Only soft references hold ' || _report_bytes(retained_soft_size) || ' of that.'
    ELSE ''
  END
  AS answer
FROM heap_graph_retained_object WHERE id = :object;
