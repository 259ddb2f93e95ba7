-- The nodes at or below a frame that the name stands for.
CREATE OR REPLACE PERFETTO TABLE report_wanted AS
WITH RECURSIVE below(id) AS (
  SELECT id FROM report_alias WHERE report_matches!(name, report_glob(${target}))
  UNION
  SELECT node.id FROM below CROSS JOIN report_node AS node ON node.parent_id = below.id
)
SELECT node.* FROM below CROSS JOIN report_node AS node USING (id);

SELECT 1 FROM report_wanted LIMIT 1;
