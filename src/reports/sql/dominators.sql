-- The children in the dominator tree, by class.
SELECT level, iif(is_rest, printf('(%,d more class%s)', class_count, iif(class_count = 1, '', 'es')),
    _report_java(ifnull(class_name, '?'))) AS name,
  class_name, retained_size + retained_native_size AS retained_size,
  round(100.0 * (retained_size + retained_native_size) / :whole, 2) AS percent, object_count AS count, self_size,
  retained_count, example_object_id AS object_id
FROM heap_dump AS d CROSS JOIN heap_graph_dominated_entries(d.upid, d.ts, :object, :depth, :limit) WHERE d.id = :dump;
