-- The classes that the name stands for: itself, or else those that it is the last part of or a pattern for. A class
-- with no instances stands for its class object, which holds its static fields.
CREATE OR REPLACE PERFETTO TABLE report_wanted AS
WITH class AS MATERIALIZED (
  SELECT class_name AS name, sum(object_count) AS object_count, sum(reachable_count) AS count,
    report_sum!(retained_size + retained_native_size) AS retained_size,
    max(CASE
      WHEN ${target} IN (class_name, raw.name) THEN 3
      WHEN class_name GLOB pattern OR class_name GLOB '*[.$]' || pattern THEN 2
      WHEN class_name GLOB 'java.lang.Class<' || pattern || '>' THEN 1
      WHEN class_name GLOB 'java.lang.Class<*[.$]' || pattern || '>' THEN 0
    END) AS closeness
  FROM (SELECT report_glob(${target}) AS pattern LIMIT 1) CROSS JOIN heap_graph_retained_class
  CROSS JOIN heap_graph_class AS raw ON raw.id = type_id
  WHERE upid = ${upid} AND graph_sample_ts = ${ts} GROUP BY class_name HAVING closeness NOT NULL
)
SELECT * FROM class WHERE closeness = (SELECT max(closeness) FROM class);

SELECT 1 FROM report_wanted LIMIT 1;
