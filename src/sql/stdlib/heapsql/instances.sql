INCLUDE PERFETTO MODULE heapsql.sites;

-- The classes that the name stands for: itself, or else those that it is the last part of or a pattern for, and their
-- subclasses. If none of them has instances, it stands for the class object, which holds the static fields.
CREATE PERFETTO FUNCTION heap_graph_named_classes(dump_id LONG, name STRING)
RETURNS TABLE(type_id LONG, name STRING, base_name STRING, object_count LONG, count LONG, is_stand_in BOOL,
  key STRING) AS
WITH RECURSIVE
  dump AS MATERIALIZED (SELECT * FROM heap_dump WHERE id = $dump_id AND kind = 'graph'),
  named AS MATERIALIZED (
    SELECT id, name AS raw_name, coalesce(class_name, deobfuscated_name, name) AS class_name
    FROM heap_graph_class LEFT JOIN heap_graph_retained_class ON type_id = id
    WHERE raw_name GLOB '*' || _report_glob($name) || '*' OR deobfuscated_name NOT NULL OR class_name <> raw_name
  ),
  matched AS MATERIALIZED (
    SELECT id, class_name AS base_name,
      CASE
        WHEN $name IN (class_name, raw_name) THEN 3
        WHEN class_name IN ($name || '()', 'Detached ' || $name) THEN 1.75
        WHEN class_name GLOB pattern OR class_name GLOB '*[.$]' || pattern THEN 2
        WHEN raw_name GLOB '*$$Lambda?*' AND (raw_name GLOB pattern OR raw_name GLOB '*[.$]' || pattern) THEN 1.5
        WHEN class_name GLOB 'java.lang.Class<' || pattern || '>' THEN 1
        WHEN class_name GLOB 'java.lang.Class<*[.$]' || pattern || '>' THEN 0
      END AS closeness
    FROM (SELECT _report_glob($name) AS pattern LIMIT 1) CROSS JOIN named WHERE closeness NOT NULL
  ),
  family(id, base_name, closeness) AS (
    SELECT * FROM matched
    UNION
    SELECT child.id, base_name, closeness FROM family CROSS JOIN heap_graph_class AS child ON superclass_id = family.id
    WHERE closeness >= 2
  ),
  present AS MATERIALIZED (
    SELECT * FROM family CROSS JOIN heap_graph_retained_class ON type_id = id
    WHERE +upid = (SELECT upid FROM dump) AND +graph_sample_ts = (SELECT ts FROM dump)
  )
SELECT type_id, class_name AS name, min(base_name) AS base_name, object_count, reachable_count AS count,
  closeness <= 1 AS is_stand_in,
  iif(closeness = 1.5 OR raw.name = $name, raw.name, class_name) AS key
FROM present CROSS JOIN heap_graph_class AS raw USING (id)
WHERE closeness = (SELECT max(closeness) FROM present) GROUP BY type_id;

-- The stacks of a profile that have bytes, and a frame that a pattern stands for.
CREATE PERFETTO FUNCTION heap_stacks_through(dump_id LONG, pattern STRING, measure STRING, skip STRING,
  keep_allocators BOOL)
RETURNS TABLE(hash LONG, size LONG, count LONG, callsite_id LONG) AS
WITH wanted(line, pattern) AS MATERIALIZED (SELECT 0, _report_glob($pattern))
SELECT hash, self_size AS size, self_count AS count, callsite_id
FROM _heap_unnamed_stacks!($dump_id, $measure, $skip, $keep_allocators,
  (SELECT group_concat(rules) FROM _heap_matched_functions!(wanted)))
WHERE rule NOT NULL;
