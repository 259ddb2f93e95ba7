-- The flame graph: the largest nodes on either side, which include their ancestors.
WITH
  large(hash, size) AS (
    SELECT hash, abs(cumulative_size * 1.0) FROM report_node
    WHERE abs(cumulative_size * 4000.0) > (SELECT max(measured_size, 0) FROM report_dump)
    UNION ALL
    SELECT hash, abs(cumulative_size * 1.0) FROM ${other}_node
    WHERE '${other}' <> 'report' AND abs(cumulative_size * 4000.0) > (SELECT max(measured_size, 0) FROM ${other}_dump)
  ),
  kept AS MATERIALIZED (SELECT hash FROM large GROUP BY hash ORDER BY max(size) DESC LIMIT 5000),
  side(hash, parent, name, size, before_size) AS (
    SELECT hash, (SELECT hash FROM report_node WHERE id = node.parent_id), report_node_name(id), cumulative_size, 0
    FROM kept CROSS JOIN report_node AS node USING (hash)
    UNION ALL
    SELECT hash, (SELECT hash FROM ${other}_node WHERE id = node.parent_id), ${other}_node_name(id), 0, cumulative_size
    FROM kept CROSS JOIN ${other}_node AS node USING (hash) WHERE '${other}' <> 'report'
  )
SELECT printf('%x', hash) AS id, iif(parent IS NULL, NULL, printf('%x', parent)) AS parent_id,
  substr(name, 1, 240) AS name, report_sum!(size) AS size,
  iif('${other}' <> 'report', report_sum!(before_size), NULL) AS before_size
FROM side GROUP BY hash;
