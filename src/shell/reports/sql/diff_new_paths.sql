-- The root paths that did not exist before, each with all that lies below it. Specks are left out.
SELECT size, printf('%016x', hash) AS fingerprint, report_steps(id) AS path, _all_rows, _all_size
FROM (
  SELECT node.id, node.hash, node.cumulative_size AS size, count(*) OVER () AS _all_rows,
    total(node.cumulative_size) OVER () AS _all_size
  FROM report_node AS node LEFT JOIN report_node AS parent ON parent.id = node.parent_id
  WHERE node.cumulative_size > (SELECT size / 100000 FROM report_dump)
    AND NOT EXISTS (SELECT 1 FROM report_before_node WHERE hash = node.hash)
    AND (parent.id IS NULL OR EXISTS (SELECT 1 FROM report_before_node WHERE hash = parent.hash))
  ORDER BY size DESC, node.hash LIMIT ${limit}
);
