INCLUDE PERFETTO MODULE heapsql.javascript;
INCLUDE PERFETTO MODULE before.heapsql.javascript;

-- Whether an id means the same object in two V8 snapshots, as it does if one process took the first and then the second.
-- Then nearly every class keeps its eldest instance, or has only new ones. The limits are those that join a series
-- (importers/series/series.c).
CREATE PERFETTO FUNCTION heap_graph_ids_last(before_id LONG, dump_id LONG) RETURNS BOOL AS
WITH
  last AS MATERIALIZED (
    SELECT before__heap_last_node_id($before_id) AS id WHERE id < _heap_last_node_id($dump_id)
  ),
  shared AS (
    SELECT max(iif(is_later, node_id, NULL)) AS later_id, max(iif(is_later, NULL, node_id)) AS earlier_id
    FROM (
      SELECT *, FALSE AS is_later FROM before__heap_eldest($before_id)
      UNION ALL
      SELECT *, TRUE FROM _heap_eldest($dump_id)
    )
    GROUP BY name HAVING count(*) = 2
  )
SELECT ifnull(sum(later_id <> earlier_id AND later_id <= last.id) <= max(8, count(*) / 10), FALSE) FROM last CROSS JOIN shared;

-- The objects of a V8 snapshot that an earlier one of the process did not have, by class. `survivor_count` is how many of
-- them the snapshot before this one had already, if there is one in between. Native memory is left out, as
-- are the nodes without a size that V8 makes up to give the value of a number.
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
  CROSS JOIN heap_graph_object AS object ON object.id = node.id
  WHERE self_size OR +type_id NOT IN (SELECT id FROM heap_graph_class WHERE name IN ('(number)', '(string)'))
  GROUP BY +type_id
)
CROSS JOIN heap_graph_class ON id = type_id GROUP BY name ORDER BY size DESC, name;
