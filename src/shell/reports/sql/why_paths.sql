-- Their instances, grouped by root path. Those that only soft references hold come last.
SELECT class_name, instance_count, size, report_percent(size, (SELECT size FROM report_dump)) AS percent, object_id,
  is_soft, fingerprint, report_path(object_id) AS path, (SELECT count(*) FROM report_wanted_path) AS _all_rows,
  -- Rows do not add up if the instances of one hold those of another.
  (SELECT size FROM report_wanted_set WHERE size = (SELECT total(size) FROM report_wanted_path)) AS _all_size
FROM (SELECT * FROM report_wanted_path ORDER BY is_soft, size DESC, object_id LIMIT ${limit});
