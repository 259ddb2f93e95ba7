-- What the target stands for, in the last dump that has it. A field without an object stands for its class.
WITH found AS MATERIALIZED (
  SELECT d.id, heap_id, kind, size, ts, object.id AS object_id, match.name, error,
    match.object_id <> class_object_id AS is_in_field,
    _heap_target(class_object_id, '<classloader>') AS loader_id,
    iif(match.object_id IS NULL, match.name || ' is ' || ifnull(value, 'redacted') || '. ', NULL) AS preface
  FROM heap_graph_find(:target) AS match
  CROSS JOIN heap_graph_object AS object ON object.id = ifnull(match.object_id, class_object_id)
  CROSS JOIN heap_dump AS d ON kind = 'graph' AND d.upid = object.upid AND ts = graph_sample_ts
  WHERE (:process IS NULL OR CAST(pid AS TEXT) = :process OR process_name GLOB _report_glob(:process)
      OR _report_library(process_name) GLOB _report_glob(:process))
    AND iif(:wanted_dump IS 'peak', is_peak, ifnull(:wanted_dump, dump) IN (dump, dump - dump_count - 1))
)
SELECT *, printf('%d  %s', object_id, name)
  || iif(count(*) OVER (PARTITION BY name) > 1, ifnull(', of class loader ' || loader_id || _heap_loader_state(loader_id), ''), '') AS choice
FROM found WHERE id = (SELECT id FROM found ORDER BY ts DESC, size DESC LIMIT 1) GROUP BY object_id ORDER BY object_id;
