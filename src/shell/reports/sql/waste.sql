-- Memory that could be saved: each kind at level 0, followed by the fields that hold most of it. Only HPROF dumps have
-- the values that this needs. A heap's text may be secret, so it is read only if a flag asks for it.
WITH
  found AS MATERIALIZED (
    SELECT kind, wasted_size AS size, count, example_object_id AS object_id, field_name AS held_by,
      class_name || iif(kind = 'sparse_arrays', printf(', %d%% null', 100 * null_count / max(slot_count, 1)), '')
      || ifnull(' in ' || field_name, '')
      || iif(${shows_values} AND kind = 'duplicate_strings',
        ', such as "' || iif(length(example_value) > 40, substr(example_value, 1, 40) || '…', example_value) || '"', '')
      AS name
    FROM heap_graph_field_waste WHERE upid = ${upid} AND graph_sample_ts = ${ts}
  ),
  ranked AS (
    SELECT *, row_number() OVER (PARTITION BY kind ORDER BY size DESC, object_id) AS place FROM found
  ),
  tree(level, kind, size, count, object_id, held_by, name) AS (
    SELECT 0, kind, report_sum!(size), sum(count), NULL, NULL,
      CASE kind
        WHEN 'duplicate_strings' THEN 'Strings with the same text'
        WHEN 'duplicate_arrays' THEN 'Arrays with the same contents'
        ELSE 'Arrays that are mostly null'
      END
    FROM found GROUP BY kind
    UNION ALL
    SELECT 1, kind, size, count, object_id, held_by, name
    FROM ranked WHERE place <= ${limit} OR ${limit} < 0
    UNION ALL
    SELECT 1, kind, report_sum!(size), sum(count), NULL, NULL, 'in ' || report_counted(count(*), 'other place')
    FROM ranked WHERE place > ${limit} AND ${limit} >= 0 AND size > 0 GROUP BY kind
  )
SELECT level, kind, size, report_percent(size, (SELECT size FROM report_dump)) AS percent, count, name, held_by,
  object_id
FROM tree WHERE size > 0
ORDER BY max(size) OVER (PARTITION BY kind) DESC, kind, level, object_id IS NULL, size DESC, object_id;
