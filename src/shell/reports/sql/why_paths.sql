-- Their instances, grouped by shortest root path.
SELECT class_name, instance_count, size, report_percent(size, (SELECT size FROM report_dump)) AS percent, object_id,
  fingerprint, report_path(object_id) AS path
FROM (
  SELECT name AS class_name, instance_count, path.retained_size + retained_native_size AS size,
    example_object_id AS object_id, fingerprint
  FROM report_wanted, heap_graph_class_paths(name) AS path
  WHERE upid = ${upid} AND graph_sample_ts = ${ts} ORDER BY size DESC, object_id LIMIT ${limit}
);
