-- The classes that the name stands for: itself, or else those that it is the last part of or a pattern for, and their
-- subclasses. If none of them has instances, it stands for the class object, which holds the static fields.
CREATE OR REPLACE PERFETTO TABLE report_wanted AS
WITH RECURSIVE
  named AS MATERIALIZED (
    SELECT id, name AS raw_name, coalesce(class_name, deobfuscated_name, name) AS class_name
    FROM heap_graph_class LEFT JOIN heap_graph_retained_class ON type_id = id
  ),
  matched AS MATERIALIZED (
    SELECT id, class_name AS base_name,
      CASE
        WHEN ${target} IN (class_name, raw_name) THEN 3
        WHEN class_name GLOB pattern OR class_name GLOB '*[.$]' || pattern THEN 2
        WHEN raw_name GLOB '*$$Lambda?*' AND (raw_name GLOB pattern OR raw_name GLOB '*[.$]' || pattern) THEN 1.5
        WHEN class_name GLOB 'java.lang.Class<' || pattern || '>' THEN 1
        WHEN class_name GLOB 'java.lang.Class<*[.$]' || pattern || '>' THEN 0
      END AS closeness
    FROM (SELECT report_glob(${target}) AS pattern LIMIT 1) CROSS JOIN named WHERE closeness NOT NULL
  ),
  family(id, base_name, closeness) AS (
    SELECT * FROM matched
    UNION
    SELECT child.id, base_name, closeness FROM family CROSS JOIN heap_graph_class AS child ON superclass_id = family.id
    WHERE closeness >= 2
  ),
  present AS MATERIALIZED (
    SELECT * FROM family CROSS JOIN heap_graph_retained_class ON type_id = id
    WHERE +upid = ${upid} AND +graph_sample_ts = ${ts}
  )
SELECT type_id, class_name AS name, min(base_name) AS base_name, object_count, reachable_count AS count,
  closeness <= 1 AS is_stand_in,
  iif(closeness = 1.5 OR raw.name = ${target}, raw.name, class_name) AS key
FROM present CROSS JOIN heap_graph_class AS raw USING (id)
WHERE closeness = (SELECT max(closeness) FROM present) GROUP BY type_id;

CREATE OR REPLACE PERFETTO TABLE report_wanted_path AS
SELECT name AS class_name, instance_count, retained_size + retained_native_size AS size,
  example_object_id AS object_id, is_soft, fingerprint
FROM (SELECT DISTINCT name, key FROM report_wanted WHERE count) CROSS JOIN heap_graph_class_paths(key)
WHERE upid = ${upid} AND graph_sample_ts = ${ts};

CREATE OR REPLACE PERFETTO TABLE report_wanted_set AS
SELECT retained_size + retained_native_size AS size, retained_soft_size AS soft_size
FROM heap_graph_retained_set(NULL, (SELECT group_concat(type_id) FROM report_wanted));

SELECT 1 FROM report_wanted LIMIT 1;
