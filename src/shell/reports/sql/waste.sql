-- Memory that could be saved: each kind at level 0, followed by its largest cases. Only HPROF dumps have the
-- values that this needs.
WITH
  found(kind, size, count, object_id, name, owner) AS MATERIALIZED (
    SELECT 'duplicate_strings', wasted_size, count, example_object_id,
      '"' || iif(length(value) > 40, substr(value, 1, 40) || '…', value) || '"', ifnull(owner_class_name, holder_class_name)
    FROM heap_graph_duplicate_string WHERE upid = ${upid} AND graph_sample_ts = ${ts}
    UNION ALL
    SELECT 'duplicate_arrays', wasted_size, count, example_object_id, replace(class_name, '[]', '[' || length || ']'),
      ifnull(owner_class_name, holder_class_name)
    FROM heap_graph_duplicate_array WHERE upid = ${upid} AND graph_sample_ts = ${ts}
    UNION ALL
    SELECT 'sparse_arrays', wasted_size, count, example_object_id,
      class_name || printf(', %d%% null', 100 * null_count / max(slot_count, 1)), ifnull(owner_class_name, holder_class_name)
    FROM heap_graph_sparse_array WHERE upid = ${upid} AND graph_sample_ts = ${ts}
  ),
  ranked AS (
    SELECT *, row_number() OVER (PARTITION BY kind ORDER BY size DESC, object_id) AS place FROM found
  ),
  tree(level, kind, size, count, object_id, name) AS (
    SELECT 0, kind, report_sum!(size), sum(count), NULL,
      CASE kind
        WHEN 'duplicate_strings' THEN 'Strings with the same text'
        WHEN 'duplicate_arrays' THEN 'Arrays with the same contents'
        ELSE 'Arrays that are mostly null'
      END
    FROM found GROUP BY kind
    UNION ALL
    SELECT 1, kind, size, count, object_id, name || ifnull(' in ' || report_java(owner), '')
    FROM ranked WHERE place <= ${limit} OR ${limit} < 0
  )
SELECT level, kind, size, report_percent(size, (SELECT size FROM report_dump)) AS percent, count, name, object_id
FROM tree WHERE size > 0 ORDER BY max(size) OVER (PARTITION BY kind) DESC, kind, level, size DESC, object_id;
