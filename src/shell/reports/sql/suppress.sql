-- The nodes that the suppression file covers, each with the first line that does. A pattern covers all below
-- its match. So does the fingerprint of a root path, while that of a stack covers only that stack.
CREATE OR REPLACE PERFETTO TABLE ${side}_suppressed AS
WITH RECURSIVE
  by_fingerprint(id, line) AS (SELECT id, line FROM report_suppression CROSS JOIN ${side}_node USING (hash)),
  alias AS MATERIALIZED (
    SELECT * FROM ${side}_alias LIMIT iif(EXISTS (SELECT 1 FROM report_suppression WHERE hash IS NULL), -1, 0)
  ),
  matched AS MATERIALIZED (
    SELECT name, min(line) AS line
    FROM (SELECT * FROM report_suppression WHERE hash IS NULL) CROSS JOIN (SELECT DISTINCT name FROM alias)
    WHERE report_matches!(name, pattern) GROUP BY name
  ),
  below(id, line) AS (
    SELECT id, line FROM alias JOIN matched USING (name)
    UNION
    SELECT * FROM by_fingerprint WHERE '${steps}' = 'path'
    UNION
    SELECT node.id, line FROM below CROSS JOIN ${side}_node AS node ON node.parent_id = below.id
  )
SELECT id, min(line) AS line, size
FROM (SELECT * FROM below UNION ALL SELECT * FROM by_fingerprint) CROSS JOIN ${side}_node USING (id)
WHERE size <> 0 GROUP BY id;

CREATE OR REPLACE PERFETTO VIEW ${side}_checked AS
SELECT *, size - (SELECT report_sum!(size) FROM ${side}_suppressed) AS checked_size FROM ${side}_dump;
