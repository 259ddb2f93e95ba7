INCLUDE PERFETTO MODULE heapsql.dumps;
INCLUDE PERFETTO MODULE heapsql.look_ups;
INCLUDE PERFETTO MODULE heapsql.paths;

-- The classes of a dump whose loaders are alive, without array classes.
CREATE PERFETTO MACRO _heap_loaded_classes(dump_id Expr) RETURNS TableOrSubquery AS (
  SELECT class.id, ifnull(deobfuscated_name, name) AS name, loader.id AS loader_id, loader.class_name AS loader_class_name,
    loader.is_soft
  FROM heap_graph_class AS class CROSS JOIN heap_graph_retained_object AS loader ON loader.id = classloader_id
  WHERE classloader_id NOT NULL AND name NOT GLOB '*]' AND depth NOT NULL
    AND +upid = (SELECT upid FROM heap_dump WHERE id = $dump_id) AND +graph_sample_ts = (SELECT ts FROM heap_dump WHERE id = $dump_id)
);

-- Each class loader, with the own bytes of the instances of its classes. What it retains is what only it, its classes and
-- those instances hold. The boot loader has no object.
CREATE PERFETTO FUNCTION heap_graph_loaders(dump_id LONG, measure STRING)
RETURNS TABLE(object_id LONG, class_name STRING, class_count LONG, size LONG, count LONG, retained_size LONG) AS
WITH
  dump AS MATERIALIZED (SELECT * FROM heap_dump WHERE id = $dump_id AND kind = 'graph'),
  part(loader_id, class_count, size, count) AS (
    SELECT classloader_id, NULL, iif($measure = 'total', self_size + native_size, reachable_size + reachable_native_size),
      iif($measure = 'total', object_count, reachable_count)
    FROM heap_graph_retained_class CROSS JOIN heap_graph_class AS class ON class.id = type_id
    WHERE upid = (SELECT upid FROM dump) AND graph_sample_ts = (SELECT ts FROM dump)
    UNION ALL
    SELECT loader_id, 1, 0, 0 FROM _heap_loaded_classes!($dump_id)
  ),
  loader AS MATERIALIZED (
    SELECT loader_id, sum(class_count) AS class_count, _report_sum!(size) AS size, sum(count) AS count FROM part GROUP BY 1
  ),
  held AS (
    SELECT *, NULL AS held_size FROM loader
    UNION ALL
    SELECT loader_id, NULL, NULL, NULL, held_size FROM dump CROSS JOIN __heapsql_all_loader_pins(upid, ts)
  )
SELECT loader_id AS object_id, (SELECT class_name FROM heap_graph_retained_object WHERE id = loader_id) AS class_name,
  max(class_count) AS class_count, max(size) AS size, max(count) AS count, max(held_size) AS retained_size
FROM held GROUP BY loader_id HAVING max(count) OR max(class_count);

-- The names that several live loaders have a class for, with the instances of all. The boot loader is not counted.
CREATE PERFETTO FUNCTION heap_graph_duplicate_classes(dump_id LONG)
RETURNS TABLE(name STRING, loader_count LONG, loader_ids STRING, size LONG, count LONG) AS
SELECT name, count(DISTINCT loader_id) AS loader_count, group_concat(DISTINCT loader_id) AS loader_ids,
  _report_sum!(reachable_size + reachable_native_size) AS size, _report_sum!(reachable_count) AS count
FROM _heap_loaded_classes!($dump_id) AS class LEFT JOIN heap_graph_retained_class ON type_id = class.id
GROUP BY name HAVING loader_count > 1;

-- The loaders that may be old: those that Tomcat has stopped, and the versions of one program. These have one kind of
-- loader, and the same class as their most copied. It reads only classes, so a heap without any costs next to nothing.
CREATE PERFETTO FUNCTION _heap_doubtful_loaders(dump_id LONG)
RETURNS TABLE(loader_id LONG, loader_class_name STRING, example STRING, is_stopped BOOL, is_closed BOOL) AS
WITH
  class AS MATERIALIZED (
    SELECT * FROM _heap_loaded_classes!($dump_id)
    -- Android has no redeploys, and the runtime makes loaders of its own for reflection.
    WHERE NOT is_soft AND NOT loader_class_name REGEXP '^(jdk|sun)\.' AND NOT EXISTS (
      SELECT 1 FROM heap_graph_class WHERE +name = 'dalvik.system.BaseDexClassLoader')
  ),
  loader AS MATERIALIZED (
    SELECT loader_id, _heap_tomcat_state(loader_id) AS state FROM (SELECT DISTINCT loader_id FROM class)
  ),
  copy AS (
    SELECT *, count(*) OVER (PARTITION BY loader_class_name, name) AS copies FROM class
    WHERE loader_id IN (SELECT loader_id FROM loader WHERE state IS NOT 'started')
  ),
  named AS (
    SELECT loader_id, loader_class_name, name AS example,
      loader_id IN (SELECT loader_id FROM loader WHERE state = 'stopped') AS is_stopped,
      count(*) OVER (PARTITION BY loader_class_name, name) AS versions
    FROM (SELECT *, row_number() OVER (PARTITION BY loader_id ORDER BY copies DESC, name) AS place FROM copy) WHERE place = 1
  )
SELECT loader_id, loader_class_name, example, is_stopped, _heap_is_closed(loader_id) AS is_closed
FROM named WHERE is_stopped OR versions > 1;

CREATE PERFETTO FUNCTION _heap_which_local(held_by STRING, object_id LONG) RETURNS STRING AS
SELECT ifnull((SELECT ' (' || thread_local || ')' FROM _heap_naming($object_id) WHERE field = $held_by), '');

-- The class loaders that outlived their program, by what pins them. `evidence` says how that is known: 'stopped' by
-- Tomcat; 'closed' while another version is open; or 'replaced', if the program holds another version in all the same
-- places and in more, and has no field for this loader itself.
CREATE PERFETTO FUNCTION heap_graph_old_loaders(dump_id LONG)
RETURNS TABLE(size LONG, percent DOUBLE, count LONG, class_name STRING, loader_count LONG, loader_id LONG, evidence STRING,
  held_by STRING, object_id LONG, summary STRING, fingerprint STRING) AS
WITH
  doubtful AS MATERIALIZED (SELECT * FROM _heap_doubtful_loaders($dump_id)),
  pin AS MATERIALIZED (
    SELECT pin.*,
      CASE
        WHEN field_name NOT NULL THEN iif(is_static, 'static ', '') || field_name
        WHEN root_id IS NULL THEN 'another class loader'
        ELSE substr((SELECT text FROM heap_path_steps(root_id) LIMIT 1), length('root: ') + 1)
      END AS held_by,
      CASE
        WHEN field_name NOT NULL THEN iif(is_program_field AND root_id NOT NULL, field_name, NULL)
        ELSE (
          -- Other frames may just be serving a request.
          SELECT min(class_name || '.main')
          FROM heap_graph_frame_object AS local CROSS JOIN heap_graph_thread_frame AS frame ON frame.id = frame_id
          WHERE local.object_id = root_id AND method_name = 'main' AND NOT _report_is_plumbing!(class_name) AND NOT EXISTS (
            SELECT 1 FROM heap_graph_class WHERE name = class_name AND +classloader_id = loader_id))
      END AS place
    FROM heap_graph_loader_pins((SELECT group_concat(loader_id) FROM doubtful)) AS pin
  ),
  version AS MATERIALIZED (
    SELECT *, first_value(loader_id) OVER program AS newest_id, first_value(places) OVER program AS newest_places,
      first_value(is_closed) OVER program AS is_newest_closed
    FROM (
      SELECT loader_id, min(id) AS first_pin, count(DISTINCT place) AS places, max(is_direct AND place NOT NULL) AS is_owned,
        count(DISTINCT held_by) AS pin_count
      FROM pin GROUP BY loader_id
    ) JOIN doubtful USING (loader_id)
    WINDOW program AS (PARTITION BY loader_class_name, example ORDER BY is_closed, places DESC, loader_id)
  ),
  unlike_newest AS MATERIALIZED (
    SELECT loader_id FROM pin JOIN version USING (loader_id)
    WHERE place NOT NULL AND newest_id || place NOT IN (SELECT loader_id || place FROM pin WHERE place NOT NULL)
  ),
  old AS (
    SELECT version.*, held_by, object_id, held_size, held_count,
      CASE
        WHEN is_stopped THEN 'stopped'
        WHEN is_closed AND NOT is_newest_closed THEN 'closed'
        WHEN places < newest_places AND NOT is_owned AND version.loader_id NOT IN unlike_newest THEN 'replaced'
      END AS evidence
    FROM version JOIN pin ON pin.id = first_pin WHERE evidence NOT NULL
  ),
  alike AS MATERIALIZED (
    SELECT *, max(held_size), _report_sum!(held_size) AS size, sum(held_count) AS count, count(*) AS loader_count
    FROM old GROUP BY loader_class_name, example, evidence, held_by
  )
SELECT size, _report_percent(size, (SELECT size FROM heap_dump WHERE id = $dump_id)) AS percent, count,
  loader_class_name AS class_name, loader_count, loader_id, evidence, held_by, object_id,
  printf('%s of %s, with classes such as %s, %s. %s pinned through %s', _report_counted(loader_count, 'instance'),
    loader_class_name, example,
    CASE evidence
      WHEN 'stopped' THEN iif(loader_count = 1, 'was', 'were') || ' stopped'
      WHEN 'closed' THEN iif(loader_count = 1, 'was', 'were') || ' closed and replaced'
      ELSE iif(loader_count = 1, 'seems', 'seem') || ' to have been replaced'
    END,
    iif(loader_count = 1, 'It is', 'They are'), held_by)
  || iif(held_by GLOB '*hreadLocals', ', so a ThreadLocal was set and never removed.', '.')
  || ifnull(' Also held through ' || (
      SELECT group_concat(other, '; ') FROM (
        SELECT held_by || _heap_which_local(held_by, pin.object_id) AS other
        FROM pin WHERE pin.loader_id = alike.loader_id AND pin.held_by <> alike.held_by
        GROUP BY held_by ORDER BY min(id) LIMIT 3)
    ) || iif(pin_count > 4, printf('; and %d more', pin_count - 4), '') || '.', '') AS summary,
  (SELECT fingerprint FROM heap_graph_object_path(object_id)) AS fingerprint
FROM alike ORDER BY size DESC, loader_id;
