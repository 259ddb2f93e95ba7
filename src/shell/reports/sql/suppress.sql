-- The nodes that the suppression file covers, each with the first line that does. A pattern covers all below
-- its match. So does the fingerprint of a root path, while that of a stack covers only that stack.
CREATE OR REPLACE PERFETTO TABLE ${side}_suppressed AS
WITH RECURSIVE
  by_fingerprint(id, line) AS (
    SELECT node.id, line FROM report_suppression
    CROSS JOIN ${side}_node AS site ON site.hash = CASE WHEN rule REGEXP '^[[:xdigit:]]{16}$'
      THEN unhex(substr(rule, 1, 8)) << 32 | unhex(substr(rule, 9)) END
    CROSS JOIN ${side}_node AS node ON node.site_id = site.id
  ),
  below(id, line) AS (
    SELECT id, line FROM (SELECT * FROM report_suppression WHERE rule NOT REGEXP '^[[:xdigit:]]{16}$')
    CROSS JOIN ${side}_alias WHERE report_matches!(name, pattern)
    UNION
    SELECT * FROM by_fingerprint WHERE ${kind} = 'graph'
    UNION
    SELECT node.id, line FROM below CROSS JOIN ${side}_node AS node ON node.parent_id = below.id
  )
SELECT id, min(line) AS line, site_id, size
FROM (SELECT * FROM below UNION ALL SELECT * FROM by_fingerprint) CROSS JOIN ${side}_node USING (id)
WHERE size <> 0 GROUP BY id;

CREATE OR REPLACE PERFETTO VIEW ${side}_checked AS
SELECT *, size - (SELECT report_sum!(size) FROM ${side}_suppressed) AS checked_size FROM ${side}_dump;
