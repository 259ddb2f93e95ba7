-- The object, and the dump that it is in.
SELECT d.id, heap_id, kind, size, object.id AS object_id
FROM heap_graph_object AS object JOIN heap_dump AS d USING (upid)
WHERE kind = 'graph' AND ts = graph_sample_ts AND object.id = iif(:target LIKE '0x%',
  (SELECT max(object_id) FROM heap_graph_find(:target)), :number);
