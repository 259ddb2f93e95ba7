-- Every dump of every heap. A profile that does not measure a heap counts as one dump of its own.
CREATE OR REPLACE PERFETTO TABLE report_${from}dumps AS
WITH
  graph AS (
    SELECT upid, graph_sample_ts AS ts, report_sum!(reachable_size + reachable_native_size) AS size,
      sum(reachable_count) AS count, report_sum!(self_size + native_size) AS total_size,
      sum(object_count) AS total_count
    FROM ${from}heap_graph_retained_class GROUP BY 1, 2
  ),
  profile AS (
    SELECT * FROM ${from}heap_profile_total JOIN (
      SELECT upid, heap_name, ts, min(is_peak) AS is_added, min(has_frees) AS has_frees
      FROM ${from}heap_profile_sampling GROUP BY 1, 2, 3
    ) USING (upid, heap_name, ts)
  ),
  samples AS (
    SELECT p.id, sample_type_type AS name, sample_type_unit AS unit, report_sum!(round(value)) AS size
    FROM ${from}aggregate_profile AS p LEFT JOIN ${from}aggregate_sample ON aggregate_profile_id = p.id
    WHERE NOT EXISTS (SELECT 1 FROM ${from}heap_profile_allocation) OR sample_type_unit = 'nanoseconds'
    GROUP BY p.id HAVING count(value) OR scope = 'collapsed_stack_file' -- Whose counts may all be 0.
  ),
  dump(kind, upid, heap, ts, unit, size, count, total_size, total_count, profile_id, is_live, is_added) AS (
    SELECT 'graph', upid, 'java', ts, 'bytes', size, count, total_size, total_count, NULL, 1, 0 FROM graph
    UNION ALL
    SELECT 'profile', upid, heap_name, ts, 'bytes', unreleased_size, unreleased_count, total_size, total_count, NULL,
      has_frees, is_added
    FROM profile
    UNION ALL
    SELECT 'samples', NULL, name, 0, unit, size, NULL, size, NULL, id, 0, 0 FROM samples
  )
SELECT row_number() OVER (ORDER BY upid, kind, heap, profile_id, ts) AS id,
  dense_rank() OVER (ORDER BY upid, kind, heap, profile_id) AS heap_id,
  process.name AS process_name, process.pid, dump.*,
  kind <> 'profile' OR max(size <> 0 OR total_size <> 0) OVER heap AS has_bytes,
  -- The dumps that the recorder adds at peaks have no number.
  iif(is_added, NULL, sum(NOT is_added) OVER in_order) AS dump, sum(NOT is_added) OVER heap AS dump_count,
  sum(NOT is_added) OVER in_order - (NOT is_added) AS dumps_before,
  row_number() OVER (heap ORDER BY size DESC, is_added, ts DESC) = 1 AS is_peak, max(size) OVER heap AS peak_size,
  first_value(size) OVER (heap ORDER BY is_added, ts DESC) AS last_size,
  round((ts - first_value(ts) OVER (heap ORDER BY is_added, ts)) / 1e9, 3) AS seconds
FROM dump LEFT JOIN ${from}process AS process USING (upid)
WINDOW heap AS (PARTITION BY upid, kind, heap, profile_id), in_order AS (heap ORDER BY ts);
