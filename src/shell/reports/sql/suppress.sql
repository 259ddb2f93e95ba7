-- Stacks have no plain paths.
CREATE VIEW IF NOT EXISTS ${side}_plain_path(id, parent_id, hash, node_id, size, is_overtaken) AS
SELECT 0, 0, 0, 0, 0, 0 LIMIT 0;
CREATE VIEW IF NOT EXISTS ${side}_plain_alias(id, name) AS SELECT 0, 0 LIMIT 0;

-- The nodes of a tree that the suppression file covers, with each line that does. A pattern covers all below its
-- match. So does the fingerprint of a root path, while that of a stack covers only that stack.
CREATE OR REPLACE PERFETTO MACRO report_covered(nodes TableOrSubquery, aliases TableOrSubquery, is_path Expr)
RETURNS TableOrSubquery AS (
  WITH RECURSIVE
    by_fingerprint(id, line) AS (SELECT id, line FROM report_suppression CROSS JOIN $nodes USING (hash)),
    alias AS MATERIALIZED (
      SELECT * FROM $aliases LIMIT iif(EXISTS (SELECT 1 FROM report_suppression WHERE hash IS NULL), -1, 0)
    ),
    matched AS MATERIALIZED (
      SELECT name, min(line) AS line
      FROM (SELECT * FROM report_suppression WHERE hash IS NULL) CROSS JOIN (SELECT DISTINCT name FROM alias)
      WHERE report_matches!(name, pattern) GROUP BY name
    ),
    below(id, line) AS (
      SELECT id, line FROM alias JOIN matched USING (name)
      UNION
      SELECT * FROM by_fingerprint WHERE $is_path
      UNION
      SELECT node.id, line FROM below CROSS JOIN $nodes AS node ON node.parent_id = below.id
    )
  SELECT * FROM below UNION ALL SELECT * FROM by_fingerprint
);

CREATE OR REPLACE PERFETTO TABLE ${side}_covered AS
SELECT id, min(line) AS line, size
FROM report_covered!(${side}_node, ${side}_alias, '${steps}' = 'path') CROSS JOIN ${side}_node USING (id)
WHERE size <> 0 GROUP BY id;

-- A line also covers the objects whose plain path it matches, so that it keeps its objects whichever path they are
-- shown under. But a pattern for a soft cache does not excuse what something else holds strongly.
CREATE OR REPLACE PERFETTO TABLE ${side}_plainly_covered AS
WITH covered AS MATERIALIZED (
  SELECT * FROM report_covered!(${side}_plain_path, ${side}_plain_alias, 1)
  LIMIT iif('${steps}' = 'path' AND EXISTS (SELECT 1 FROM report_suppression), -1, 0)
)
SELECT node_id, min(line) AS line, size
FROM covered CROSS JOIN ${side}_plain_path USING (id)
WHERE size <> 0 AND node_id NOT IN (SELECT id FROM ${side}_covered)
  AND NOT (is_overtaken AND line IN (SELECT line FROM report_suppression WHERE hash IS NULL))
GROUP BY id, node_id, is_overtaken;

-- The bytes that each line is the first to take, by node. The id is -1 if the node keeps some.
CREATE OR REPLACE PERFETTO TABLE ${side}_suppressed AS
SELECT * FROM ${side}_covered
UNION ALL
SELECT iif(total(part.size) OVER (PARTITION BY node_id) = node.size, node_id, -1), line, part.size
FROM ${side}_plainly_covered AS part CROSS JOIN ${side}_node AS node ON node.id = node_id;

CREATE OR REPLACE PERFETTO VIEW ${side}_checked AS
SELECT *, size - (SELECT report_sum!(size) FROM ${side}_suppressed) AS checked_size FROM ${side}_dump;
