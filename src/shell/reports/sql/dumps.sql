-- Every dump of every heap. A profile that does not measure a heap counts as one dump of its own.
CREATE OR REPLACE PERFETTO TABLE report_${from}dumps AS
WITH
  graph AS (
    SELECT upid, graph_sample_ts AS ts, report_sum!(reachable_size + reachable_native_size) AS size,
      sum(reachable_count) AS count, report_sum!(self_size + native_size) AS total_size,
      sum(object_count) AS total_count
    FROM ${from}heap_graph_retained_class GROUP BY 1, 2
  ),
  change AS (
    SELECT d.upid, d.heap_name, d.ts, report_sum!(size) AS size, report_sum!(count) AS count,
      report_sum!(max(size, 0)) AS allocated_size, report_sum!(max(count, 0)) AS allocated_count,
      count(size) AS row_count
    FROM ${from}heap_profile_sampling AS d LEFT JOIN ${from}heap_profile_allocation USING (upid, heap_name, ts)
    WHERE +d.id IN (SELECT min(id) FROM ${from}heap_profile_sampling GROUP BY upid, heap_name, ts)
    GROUP BY d.id
  ),
  profile AS (
    SELECT upid, heap_name, ts, CAST(total(size) OVER so_far AS INT) AS size,
      CAST(total(count) OVER so_far AS INT) AS count, CAST(total(allocated_size) OVER so_far AS INT) AS total_size,
      CAST(total(allocated_count) OVER so_far AS INT) AS total_count, sum(row_count) OVER heap AS row_count
    FROM change WINDOW heap AS (PARTITION BY upid, heap_name), so_far AS (heap ORDER BY ts)
  ),
  samples AS (
    SELECT p.id, sample_type_type AS name, sample_type_unit AS unit, report_sum!(value) AS size
    FROM ${from}aggregate_profile AS p JOIN ${from}aggregate_sample ON aggregate_profile_id = p.id
    WHERE NOT EXISTS (SELECT 1 FROM ${from}heap_profile_allocation)
    GROUP BY p.id
  ),
  dump(kind, upid, heap, ts, unit, size, count, total_size, total_count, profile_id) AS (
    SELECT 'graph', upid, 'java', ts, 'bytes', size, count, total_size, total_count, NULL FROM graph
    UNION ALL
    SELECT 'profile', upid, heap_name, ts, 'bytes', size, count, total_size, total_count, NULL
    FROM profile WHERE row_count
    UNION ALL
    SELECT 'samples', NULL, name, 0, unit, size, NULL, size, NULL, id FROM samples
  )
SELECT row_number() OVER (ORDER BY upid, kind, heap, profile_id, ts) AS id,
  dense_rank() OVER (ORDER BY upid, kind, heap, profile_id) AS heap_id,
  process.name AS process_name, process.pid, dump.*,
  heap = 'com.android.art' AS is_churn, -- Sampled Java allocations, whose frees are not recorded.
  row_number() OVER in_order AS dump, count(*) OVER heap AS dump_count,
  round((ts - min(ts) OVER heap) / 1e9, 3) AS seconds
FROM dump LEFT JOIN ${from}process AS process USING (upid)
WINDOW heap AS (PARTITION BY upid, kind, heap, profile_id), in_order AS (heap ORDER BY ts);
