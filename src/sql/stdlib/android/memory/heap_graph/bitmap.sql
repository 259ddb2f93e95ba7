-- A primitive field of the bitmap whose heap_graph_object_data row is named `data` in the calling query.
CREATE PERFETTO MACRO __heapsql_bitmap_field(field Expr, value ColumnName) RETURNS Expr AS (
  SELECT $value FROM heap_graph_primitive
  WHERE field_set_id = data.field_set_id AND field_name = 'android.graphics.Bitmap.' || $field
);

-- In decimal, a bitmap's id is the pid that made it, one digit for where its pixels are, and six of a counter.
CREATE PERFETTO MACRO __heapsql_bitmap_pid(id ColumnName) RETURNS Expr AS ($id / 10000000);

CREATE PERFETTO MACRO __heapsql_bitmap_storage(id ColumnName) RETURNS Expr AS
CASE $id % 10000000 / 1000000
  WHEN 0 THEN 'wrapped_pixel_ref'
  WHEN 1 THEN 'heap'
  WHEN 2 THEN 'ashmem'
  WHEN 3 THEN 'hardware'
END;

-- Each android.graphics.Bitmap. Its source is the bitmap, often of another process, that it was parcelled from.
CREATE PERFETTO VIEW heap_graph_bitmaps AS
WITH bitmap AS (
  SELECT
    object.*,
    __heapsql_bitmap_field!('mWidth', int_value) AS width,
    __heapsql_bitmap_field!('mHeight', int_value) AS height,
    __heapsql_bitmap_field!('mDensity', int_value) AS density,
    __heapsql_bitmap_field!('mId', long_value) AS bitmap_id,
    nullif(__heapsql_bitmap_field!('mSourceId', long_value), -1) AS source_id
  FROM heap_graph_object AS object
  LEFT JOIN heap_graph_object_data AS data ON data.id = object.object_data_id
  WHERE object.type_id IN (
    SELECT id FROM heap_graph_class WHERE 'android.graphics.Bitmap' IN (name, deobfuscated_name)
  )
)
SELECT
  bitmap.id AS object_id,
  bitmap.upid,
  graph_sample_ts,
  width,
  height,
  density,
  bitmap_id,
  __heapsql_bitmap_pid!(bitmap_id) AS bitmap_pid,
  __heapsql_bitmap_storage!(bitmap_id) AS bitmap_storage_type,
  source_id,
  __heapsql_bitmap_pid!(source_id) AS source_pid,
  __heapsql_bitmap_storage!(source_id) AS source_storage_type,
  source.upid AS source_upid,
  source.name AS source_process_name,
  self_size,
  native_size,
  reachable
FROM bitmap
LEFT JOIN process AS source ON source.upid = (
  -- Pids are used again, so this is the latest process that had it by the time of the dump.
  SELECT max(upid) FROM process
  WHERE pid = __heapsql_bitmap_pid!(source_id)
    AND graph_sample_ts BETWEEN coalesce(start_ts, graph_sample_ts) AND coalesce(end_ts, graph_sample_ts)
);
