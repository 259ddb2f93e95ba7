-- The nodes of one side that are worth drawing, with their ancestors. Parents have the smaller ids.
CREATE OR REPLACE PERFETTO MACRO report_large(nodes TableOrSubquery, dump TableOrSubquery) RETURNS TableOrSubquery AS (
  WITH RECURSIVE large(hash, parent_id) AS (
    SELECT * FROM (
      SELECT hash, parent_id FROM $nodes
      WHERE abs(cumulative_size * 4000.0) > (SELECT abs(measured_size * 1.0) FROM $dump)
      ORDER BY abs(cumulative_size * 1.0) DESC, id LIMIT 5000)
    UNION
    SELECT parent.hash, parent.parent_id FROM large CROSS JOIN $nodes AS parent ON parent.id = large.parent_id
  )
  SELECT hash FROM large
);

-- The flame graph. In a comparison, a node that is large on either side has its sizes on both.
WITH
  kept AS MATERIALIZED (
    SELECT hash FROM report_large!(report_node, report_dump)
    UNION
    SELECT hash FROM report_large!(${other}_node, ${other}_dump) WHERE '${other}' <> 'report'
  ),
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
