-- The classes that the name stands for: itself, or else those that it is the last part of or a pattern for.
CREATE OR REPLACE PERFETTO TABLE report_wanted AS
WITH class AS MATERIALIZED (
  SELECT class_name AS name, max(${target} IN (class_name, raw.name)) AS is_exact, sum(object_count) AS object_count,
    sum(reachable_count) AS count, report_sum!(retained_size + retained_native_size) AS retained_size
  FROM heap_graph_retained_class CROSS JOIN heap_graph_class AS raw ON raw.id = type_id
  WHERE upid = ${upid} AND graph_sample_ts = ${ts} AND (
    raw.name = ${target} OR class_name GLOB report_glob(${target})
    OR class_name GLOB '*[.$]' || report_glob(${target}))
  GROUP BY class_name
)
SELECT * FROM class WHERE is_exact = (SELECT max(is_exact) FROM class);

SELECT 1 FROM report_wanted LIMIT 1;
