INCLUDE PERFETTO MODULE heapsql.javascript;
INCLUDE PERFETTO MODULE before.heapsql.javascript;

-- Whether an id means the same object in two V8 snapshots, as it does if one process took the first and then the second.
-- A few objects change their class, and one that takes the place of a dead one may get its id.
CREATE PERFETTO FUNCTION heap_graph_ids_last(before_id LONG, dump_id LONG) RETURNS BOOL AS
WITH
  last AS MATERIALIZED (
    SELECT before__heap_last_node_id($before_id) AS id WHERE id < _heap_last_node_id($dump_id)
  ),
  earlier AS MATERIALIZED (SELECT node_id, name FROM last CROSS JOIN before__heap_landmarks($before_id, id)),
  later AS MATERIALIZED (SELECT node_id, name FROM last CROSS JOIN _heap_landmarks($dump_id, id))
SELECT ifnull(avg(later.name IS earlier.name OR later.name GLOB '(*' AND earlier.name GLOB '(*') >= 0.97, FALSE)
FROM later LEFT JOIN earlier USING (node_id);

-- The objects of a V8 snapshot that an earlier one of the process did not have, by class. `survivor_count` is how many of
-- them the snapshot before this one had already, if there is one in between. Native memory is left out.
CREATE PERFETTO FUNCTION heap_graph_new_objects(before_id LONG, dump_id LONG)
RETURNS TABLE(name STRING, size LONG, count LONG, survivor_count LONG, object_id LONG) AS
WITH
  span AS MATERIALIZED (
    SELECT *, before__heap_last_node_id($before_id) AS old, (
        SELECT _heap_last_node_id(previous.id) FROM heap_dump AS dump CROSS JOIN heap_dump AS previous USING (heap_id)
        WHERE dump.id = $dump_id AND previous.dump = dump.dump - 1
      ) AS previous
    FROM _heap_snapshot!($dump_id) WHERE heap_graph_ids_last($before_id, $dump_id)
  )
SELECT name, _report_sum!(self_size) AS size, sum(count) AS count, sum(survivor_count) AS survivor_count, min(object_id) AS object_id
FROM (
  SELECT type_id, total(self_size) AS self_size, count(*) AS count,
    iif(previous > old, sum(node_id <= previous), NULL) AS survivor_count, min(node.id) AS object_id
  FROM span CROSS JOIN heap_graph_v8_node AS node
    ON +node_id > old AND node_id % 2 AND +node.upid = span.upid AND +node.graph_sample_ts = ts
  CROSS JOIN heap_graph_object AS object ON object.id = node.id GROUP BY +type_id
)
CROSS JOIN heap_graph_class ON id = type_id GROUP BY name ORDER BY size DESC, name;
