-- What grew, by who holds it. A finding starts at a field of the program, and has all that grew below it but for
-- other findings. It is not split below instances that have multiplied, since those are the leak.
CREATE OR REPLACE PERFETTO TABLE report_before_holder AS
SELECT holder_hash, self_count, self_size, cumulative_count, cumulative_size
FROM ${baseline}heap_graph_holder_tree(${before_upid}, ${before_ts});

CREATE OR REPLACE PERFETTO TABLE report_holder AS
WITH
  least(size) AS MATERIALIZED (
    SELECT max(abs(size - (SELECT report_sum!(size) FROM report_before_dump)) / 1000, size / 1000000, 1) FROM report_dump
  ),
  node AS (
    SELECT a.id, parent_id, field_name, class_name, example_object_id, a.self_count AS instance_count,
      a.cumulative_size AS size, a.cumulative_count AS count, ifnull(b.cumulative_size, 0) AS before_size,
      ifnull(b.cumulative_count, 0) AS before_count, a.self_count - ifnull(b.self_count, 0) AS added,
      a.cumulative_size - ifnull(b.cumulative_size, 0) AS growth, a.self_size - ifnull(b.self_size, 0) AS self_growth
    FROM heap_graph_holder_tree(${upid}, ${ts}) AS a LEFT JOIN report_before_holder AS b USING (holder_hash)
    WHERE a.cumulative_size >= (SELECT size FROM least)
  )
SELECT *, abs(growth) >= (SELECT size FROM least) AS has_changed,
  -- Added instances of the usual size would explain half of the growth.
  instance_count > 1 AND added > 0 AND (added = instance_count
    OR 2.0 * added * iif(added < 64, 1.0 * before_size / (instance_count - added), 1.0 * size / instance_count) >= growth)
  AS has_multiplied
FROM node;

CREATE OR REPLACE PERFETTO TABLE report_finding AS
WITH RECURSIVE
  walk(id, finding, outer_finding, is_end, is_class) AS (
    SELECT id, id, NULL, has_multiplied, class_name GLOB 'java.lang.Class<*' FROM report_holder WHERE parent_id IS NULL
    UNION ALL
    SELECT node.id,
      iif(has_changed AND field_name GLOB '*.*' AND (is_class OR NOT report_is_plumbing!(field_name)), node.id, finding),
      finding, has_multiplied, 0
    FROM walk CROSS JOIN report_holder AS node ON node.parent_id = walk.id WHERE NOT is_end
  ),
  start AS MATERIALIZED (SELECT * FROM walk JOIN report_holder USING (id) WHERE id = finding),
  own AS (
    SELECT id, sum(size) AS size, sum(count) AS count, sum(before_size) AS before_size, sum(before_count) AS before_count
    FROM (
      SELECT id, size, count, before_size, before_count FROM start
      UNION ALL
      SELECT outer_finding, -size, -count, -before_size, -before_count FROM start WHERE outer_finding NOT NULL
    )
    GROUP BY id
  ),
  main AS (
    SELECT finding AS id, id AS main_id, example_object_id AS member_id, max(iif(has_multiplied, growth, self_growth)),
      iif(has_multiplied AND id <> finding, parent_id, id) AS holder_id
    FROM walk JOIN report_holder USING (id) GROUP BY finding
  )
SELECT own.*, own.size - own.before_size AS growth, main_id, member_id, holder.example_object_id AS object_id,
  iif(start.outer_finding IS NULL, NULL, iif(parent.class_name GLOB 'java.lang.Class<*', 'static ', '') || start.field_name)
  AS field
FROM own JOIN main USING (id) JOIN start USING (id)
JOIN report_holder AS holder ON holder.id = holder_id
LEFT JOIN report_holder AS parent ON parent.id = start.parent_id
WHERE own.size > own.before_size;

-- For each class whose instances have multiplied, the growth of all that those hold.
CREATE OR REPLACE PERFETTO TABLE report_added AS
WITH RECURSIVE downward(id, class_name, growth, has_multiplied, above) AS (
  SELECT id, class_name, growth, has_multiplied, ';' FROM report_holder WHERE parent_id IS NULL
  UNION ALL
  SELECT node.id, node.class_name, node.growth, node.has_multiplied,
    above || iif(downward.has_multiplied, concat(downward.class_name, ';'), '')
  FROM downward CROSS JOIN report_holder AS node ON node.parent_id = downward.id
)
SELECT class_name AS name, report_sum!(growth) AS added_size FROM downward
WHERE has_multiplied AND NOT instr(above, ';' || class_name || ';') GROUP BY class_name;

-- The first class that is not plumbing on the way down through what grew most.
CREATE OR REPLACE PERFETTO FUNCTION report_grown_content(node_id LONG) RETURNS STRING AS
WITH RECURSIVE downward(id) AS (
  SELECT $node_id
  UNION ALL
  SELECT (SELECT id FROM report_holder WHERE parent_id = downward.id AND growth > 0 ORDER BY growth DESC LIMIT 1)
  FROM downward WHERE id NOT NULL
)
SELECT class_name FROM downward CROSS JOIN report_holder USING (id) WHERE NOT report_is_plumbing!(class_name) LIMIT 1;
