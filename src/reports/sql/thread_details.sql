-- Each thread, followed by its frames, their local variables and its thread locals.
WITH
  shown AS MATERIALIZED (SELECT * FROM wanted_thread ORDER BY rank LIMIT :limit),
  line(rank, place, level, kind, thread_object_id, depth, name, object_id, class_name, held_by, size, count, is_shared) AS (
    SELECT rank, 0, 0, 'thread', object_id, NULL, name, object_id, NULL, NULL, size, count, NULL FROM shown
    UNION ALL
    SELECT rank, place, level, kind, t.object_id, depth, d.name, d.object_id, class_name, held_by, d.size, d.count, is_shared
    FROM shown AS t CROSS JOIN heap_graph_thread_details(t.thread_id, t.object_id) AS d
  )
SELECT level, kind, thread_object_id, depth, name, object_id, class_name, held_by, size, count, is_shared,
  (SELECT count(*) FROM wanted_thread) AS _all_rows
FROM line ORDER BY rank, place;
