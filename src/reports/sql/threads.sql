SELECT name, thread_name, thread_id, object_id, is_virtual, size, round(100.0 * size / :whole, 2) AS percent, count,
  iif(thread_id IS NULL, NULL, (SELECT count(*) FROM heap_graph_thread_frame AS f WHERE f.thread_id = t.thread_id)) AS frame_count,
  _all_rows, _all_size
FROM first_rows!((SELECT * FROM wanted_thread ORDER BY rank), size, :limit) AS t;
