INCLUDE PERFETTO MODULE heapsql.sites;

CREATE PERFETTO MACRO _heap_snapshot(dump_id Expr) RETURNS TableOrSubquery AS (
  SELECT dump.upid, ts, last_node_id FROM heap_dump AS dump
  CROSS JOIN heap_graph_v8_snapshot AS snapshot ON snapshot.upid = dump.upid AND graph_sample_ts = ts
  WHERE dump.id = $dump_id AND kind = 'graph'
);

-- The objects of a snapshot's classes whose name fits a pattern for GLOB.
CREATE PERFETTO FUNCTION _heap_javascript_objects(dump_id LONG, pattern STRING)
RETURNS TABLE(id LONG, class_name STRING, dominator_id LONG) AS
SELECT object.id, object.class_name, dominator_id
FROM _heap_snapshot!($dump_id) AS dump
CROSS JOIN heap_graph_retained_class AS class ON class.upid = dump.upid AND class.graph_sample_ts = ts
CROSS JOIN heap_graph_retained_object AS object ON object.type_id = class.type_id
WHERE class.class_name GLOB $pattern;

-- A sentence that says where the program defines an object's class or function. As in the name of a module, the file goes
-- without its folder unless it is that folder's index.
CREATE PERFETTO FUNCTION _report_definition(object_id LONG, class_name STRING) RETURNS STRING AS
SELECT printf(' %s is defined at %s:%d.', $class_name,
  regexp_extract(script, iif(script REGEXP '[/\\]index\.[^/\\]*$', '[^/\\]*[/\\][^/\\]*$', '[^/\\]*$')), line_number)
FROM heap_graph_v8_node WHERE id = $object_id AND script NOT REGEXP '^(node|ext):';

-- The DOM nodes that are in no document but still alive, by the path to the first detached node on the way.
CREATE PERFETTO FUNCTION heap_graph_detached(dump_id LONG)
RETURNS TABLE(class_name STRING, instance_count LONG, size LONG, object_id LONG, held_by STRING, summary STRING,
  fingerprint STRING) AS
WITH alike AS MATERIALIZED (
  SELECT node.class_name, count(*) AS instance_count, group_concat(node.id) AS ids, min(node.id) AS object_id,
    holding_field AS held_by, fingerprint
  FROM _heap_javascript_objects($dump_id, 'Detached *') AS node
  LEFT JOIN heap_graph_retained_object AS dominator ON dominator.id = node.dominator_id
  CROSS JOIN heap_graph_object_path(iif(dominator.class_name GLOB 'Detached *', NULL, node.id))
  WHERE path NOT GLOB '*Detached * -> *' GROUP BY fingerprint
)
SELECT class_name, instance_count, retained_size AS size, object_id, held_by,
  printf('%,d %s %s detached, but still held', instance_count, substr(class_name, 10), iif(instance_count = 1, 'is', 'are'))
  || ifnull(' through ' || held_by, '') || '.' AS summary,
  fingerprint
FROM alike CROSS JOIN heap_graph_retained_set(ids, NULL) ORDER BY size DESC, fingerprint;

-- The events that have more than ten listeners on one emitter or DOM target, which is when Node would warn.
CREATE PERFETTO FUNCTION heap_graph_listeners(dump_id LONG)
RETURNS TABLE(class_name STRING, instance_count LONG, size LONG, object_id LONG, held_by STRING, summary STRING,
  fingerprint STRING) AS
WITH RECURSIVE
  list AS MATERIALIZED (
    SELECT DISTINCT owned_id AS id FROM _heap_snapshot!($dump_id) AS dump
    CROSS JOIN heap_graph_field_targets(dump.upid, ts,
      (SELECT group_concat(id) FROM heap_graph_declared_field WHERE name GLOB '*._events'))
    CROSS JOIN heap_graph_reference ON owner_id = object_id
    WHERE +field_type_name = 'property' AND heap_graph_length(owned_id) > 10
  ),
  -- Node's EventTarget links its listeners.
  link(list_id, id) AS (
    SELECT first.id, first.id FROM _heap_javascript_objects($dump_id, 'Listener') AS first
    CROSS JOIN heap_graph_retained_object AS root ON root.id = first.dominator_id
    WHERE root.class_name = 'Object' AND _heap_target(root.id, 'Object.next') = first.id
    UNION
    SELECT list_id, next.id FROM link CROSS JOIN heap_graph_retained_object AS next ON next.id = _heap_target(link.id, 'Listener.next')
    WHERE next.class_name = 'Listener' AND next.dominator_id = link.id
  ),
  listener(list_id, id) AS (
    SELECT list.id, value_id FROM list CROSS JOIN heap_graph_entries(list.id) WHERE value_id NOT NULL
    UNION ALL
    SELECT list_id, _heap_target(id, 'Listener.listener') FROM link
    UNION ALL
    -- A browser has three records above each function, and then the list for one event.
    SELECT registered.dominator_id, owned_id FROM _heap_javascript_objects($dump_id, '*V8EventListener') AS callback
    CROSS JOIN heap_graph_retained_object AS wrapper ON wrapper.id = callback.dominator_id
    CROSS JOIN heap_graph_retained_object AS registered ON registered.id = wrapper.dominator_id
    CROSS JOIN heap_graph_reference ON owner_id = callback.id
    WHERE registered.dominator_id NOT NULL AND heap_graph_display(owned_id, 0) GLOB '*()'
  ),
  kind AS (
    SELECT list_id, class_name, count(*) AS count, min(id) AS object_id
    FROM listener CROSS JOIN heap_graph_retained_object USING (id) GROUP BY list_id, class_name
  ),
  -- The other columns come from the row that max() chooses.
  pile AS MATERIALIZED (
    SELECT list_id, class_name, object_id, max(count) AS most, sum(count) AS count FROM kind GROUP BY list_id
    HAVING sum(count) > 10
  ),
  alike AS (
    SELECT pile.class_name, object_id, most, max(count) AS count, count(*) AS copies, _report_sum!(retained_size) AS size,
      holding_field AS held_by, fingerprint
    FROM pile CROSS JOIN heap_graph_retained_object ON id = list_id CROSS JOIN heap_graph_object_path(object_id)
    GROUP BY fingerprint
  )
SELECT class_name, count AS instance_count, size, object_id, held_by,
  printf('One event has %,d listeners, %s %s.', count, iif(most = count, 'all', printf('of which %,d are', most)), class_name)
  || iif(copies > 1, ' There ' || iif(copies = 2, 'is ', 'are ') || (copies - 1) || ' more like it.', '')
  || ifnull(_report_definition(object_id, class_name), '') AS summary,
  fingerprint
FROM alike ORDER BY size DESC, fingerprint;

CREATE PERFETTO FUNCTION _heap_eldest(dump_id LONG) RETURNS TABLE(name STRING, node_id LONG) AS
SELECT name, node_id FROM _heap_snapshot!($dump_id) AS dump CROSS JOIN heap_graph_v8_eldest
CROSS JOIN heap_graph_v8_node AS node ON node.id = object_id AND +node.upid = dump.upid AND +node.graph_sample_ts = ts
CROSS JOIN heap_graph_object AS object ON object.id = node.id CROSS JOIN heap_graph_class AS class ON class.id = type_id;

CREATE PERFETTO FUNCTION _heap_last_node_id(dump_id LONG) RETURNS LONG AS SELECT last_node_id FROM _heap_snapshot!($dump_id);
