INCLUDE PERFETTO MODULE heapsql.dumps;
INCLUDE PERFETTO MODULE heapsql.look_ups;
INCLUDE PERFETTO MODULE heapsql.names;

-- The threads of a dump, each with all that only it keeps alive. JDK 19 to 21 do not list virtual threads, so those are
-- found by their class, and have no thread_id.
CREATE PERFETTO FUNCTION heap_graph_threads(dump_id LONG)
RETURNS TABLE(thread_id LONG, object_id LONG, thread_name STRING, is_virtual BOOL, size LONG, count LONG) AS
WITH
  dump AS MATERIALIZED (SELECT * FROM heap_dump WHERE id = $dump_id AND kind = 'graph'),
  virtual AS MATERIALIZED (
    SELECT type_id FROM heap_graph_retained_class
    WHERE class_name = 'java.lang.VirtualThread' AND upid = (SELECT upid FROM dump) AND graph_sample_ts = (SELECT ts FROM dump)
  )
SELECT thread.id AS thread_id, object_id, nullif(name, '') AS thread_name,
  ifnull((SELECT type_id FROM heap_graph_object WHERE id = object_id) IN virtual, 0) AS is_virtual,
  retained_size + retained_native_size AS size, retained_count AS count
FROM heap_graph_thread AS thread CROSS JOIN heap_graph_retained_thread ON thread_id = thread.id
WHERE upid = (SELECT upid FROM dump) AND graph_sample_ts = (SELECT ts FROM dump)
UNION ALL
SELECT NULL, id, nullif(_heap_text(_heap_target(id, 'java.lang.Thread.name')), ''), 1, retained_size + retained_native_size,
  retained_count
FROM virtual CROSS JOIN heap_graph_retained_object USING (type_id)
WHERE depth NOT NULL AND id NOT IN (SELECT object_id FROM heap_graph_thread WHERE object_id NOT NULL)
  AND ifnull(_heap_number(id, 'java.lang.VirtualThread.state'), 1) NOT IN (0, 99); -- New, and terminated.

-- The values in a thread's ThreadLocals. `key_id` is NULL once the ThreadLocal has been collected.
CREATE PERFETTO FUNCTION heap_graph_thread_locals(thread_object_id LONG)
RETURNS TABLE(key_id LONG, held_by STRING, value_id LONG, is_inheritable BOOL) AS
SELECT key_id, (SELECT holding_field FROM heap_graph_object_path(key_id)) AS held_by, value_id, is_inheritable
FROM (
  SELECT _heap_target(entry.owned_id, 'java.lang.ref.Reference.referent') AS key_id,
    _heap_target(entry.owned_id, 'java.lang.ThreadLocal$ThreadLocalMap$Entry.value') AS value_id, column2 AS is_inheritable
  FROM (VALUES ('java.lang.Thread.threadLocals', 0), ('java.lang.Thread.inheritableThreadLocals', 1))
  CROSS JOIN heap_graph_reference AS entry
    ON owner_id = _heap_target(_heap_target($thread_object_id, column1), 'java.lang.ThreadLocal$ThreadLocalMap.table')
)
WHERE value_id NOT NULL;

-- A thread's frames from the innermost on at level 1, each followed by its local variables at level 2, and then its
-- thread locals. An object has a size, its retained one, only if it would be freed with the thread.
CREATE PERFETTO FUNCTION heap_graph_thread_details(thread_id LONG, thread_object_id LONG)
RETURNS TABLE(place LONG, level LONG, kind STRING, depth LONG, name STRING, object_id LONG, class_name STRING,
  held_by STRING, size LONG, count LONG, is_shared BOOL) AS
WITH
  held(kind, depth, object_id, held_by, origin) AS MATERIALIZED (
    SELECT DISTINCT 'local', depth, object_id, NULL, ''
    FROM heap_graph_frame_object AS local LEFT JOIN heap_graph_thread_frame AS frame ON frame.id = frame_id
    WHERE local.thread_id = $thread_id
    UNION ALL
    SELECT 'thread_local', NULL, value_id, held_by,
      CASE
        WHEN key_id IS NULL THEN ', of a ThreadLocal that is gone'
        ELSE ifnull(', in ' || held_by, printf(', in ThreadLocal %d', key_id))
      END
    FROM heap_graph_thread_locals($thread_object_id)
  ),
  sized AS (
    SELECT held.*, class_name, retained_size + retained_native_size AS size, retained_count AS count,
      iif($thread_id IS NULL, NOT EXISTS (
          WITH RECURSIVE above(id) AS (
            SELECT dominator_id
            UNION ALL
            SELECT up.dominator_id FROM above CROSS JOIN heap_graph_retained_object AS up ON up.id = above.id LIMIT 4
          )
          SELECT 1 FROM above WHERE id = $thread_object_id), -- Its entry, the table, the map and the thread.
        (SELECT thread_id FROM heap_graph_object_thread WHERE id = object_id) IS NOT $thread_id) AS is_shared
    FROM held CROSS JOIN heap_graph_retained_object AS object ON object.id = object_id
  ),
  line(is_thread_local, level, kind, depth, name, object_id, class_name, held_by, size, count, is_shared) AS (
    SELECT 0, 1, 'frame', depth,
      'at ' || ifnull(class_name || '.', '') || ifnull(method_name, '?')
      || ifnull(' (' || nullif(nullif(source_file, ''), 'Unknown Source') || ifnull(':' || line_number, '') || ')', ''),
      NULL, class_name, NULL, NULL, NULL, NULL
    FROM heap_graph_thread_frame WHERE thread_id = $thread_id
    UNION ALL
    SELECT DISTINCT kind = 'thread_local', 1, 'heading', NULL, iif(kind = 'local', 'in no known frame', 'thread locals'),
      NULL, NULL, NULL, NULL, NULL, NULL
    FROM held WHERE depth IS NULL
    UNION ALL
    SELECT kind = 'thread_local', 2, kind, depth,
      printf('%s, object %d%s%s', _report_java(ifnull(class_name, '?')), object_id, origin, iif(is_shared, ', shared', '')),
      object_id, class_name, held_by, iif(is_shared, NULL, size), iif(is_shared, NULL, count), is_shared
    FROM sized
  )
SELECT row_number() OVER (ORDER BY is_thread_local, depth NULLS LAST, level, size DESC, object_id) AS place, level, kind,
  depth, name, object_id, class_name, held_by, size, count, is_shared
FROM line ORDER BY place;
