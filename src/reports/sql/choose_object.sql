-- The object, and the dump that it is in.
SELECT d.id, heap_id, kind, size, object.id AS object_id
FROM heap_graph_object AS object JOIN heap_dump AS d USING (upid)
WHERE kind = 'graph' AND ts = graph_sample_ts AND object.id = iif(:target LIKE '0x%' OR :target LIKE '@%',
  (SELECT object_id FROM heap_graph_find(:target) CROSS JOIN heap_graph_object ON id = object_id
    ORDER BY graph_sample_ts DESC, object_id DESC), :number);
