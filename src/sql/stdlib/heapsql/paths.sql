INCLUDE PERFETTO MODULE heapsql.look_ups;
INCLUDE PERFETTO MODULE heapsql.names;

-- Says whose local variable an object's root is, if the dump has thread stacks.
CREATE PERFETTO FUNCTION _heap_local(object_id LONG) RETURNS STRING AS
SELECT ifnull(' of ' || frame.class_name || '.' || method_name, '') || ifnull(' in thread "' || nullif(thread.name, '') || '"', '')
FROM heap_graph_frame_object AS local
CROSS JOIN heap_graph_thread AS thread ON thread.id = local.thread_id
LEFT JOIN heap_graph_thread_frame AS frame ON frame.id = frame_id
WHERE local.object_id = (SELECT object_id FROM heap_graph_root_path($object_id) LIMIT 1)
ORDER BY frame.depth DESC LIMIT 1;

CREATE PERFETTO FUNCTION _heap_root(object_id LONG) RETURNS STRING AS
SELECT CASE root
    WHEN 'sticky class' THEN 'a class that is never unloaded'
    WHEN 'java frame' THEN 'a local variable' || ifnull(_heap_local($object_id), '')
    WHEN 'jni local' THEN 'a JNI local reference' || ifnull(_heap_local($object_id), '')
    WHEN 'jni global' THEN 'a JNI global reference, from native code'
    WHEN 'thread object' THEN 'a running thread'
    WHEN 'global object' THEN 'the global object'
    WHEN 'module' THEN 'a top-level variable'
    WHEN 'engine' THEN 'the JavaScript engine'
    ELSE root
  END
FROM (SELECT lower(replace(replace(root_type, 'ROOT_', ''), '_', ' ')) AS root FROM heap_graph_object_path($object_id));

CREATE PERFETTO MACRO _heap_if_soft(is_soft Expr) RETURNS Expr AS
iif($is_soft, ' (only soft references hold the end of this path)', '');

-- An object's root path: the kind of root, and then each holder with its field. A very long one loses its middle.
CREATE PERFETTO FUNCTION heap_path_steps(object_id LONG) RETURNS TABLE(id LONG, text STRING, name STRING) AS
WITH
  path AS MATERIALIZED (SELECT depth, is_soft FROM heap_graph_object_path($object_id)),
  step(id, text) AS (
    SELECT NULL, 'root: ' || _heap_root($object_id) || _heap_if_soft!(is_soft) FROM path
    UNION ALL
    SELECT iif(is_gap, NULL, object_id), iif(is_gap, printf('(%d more)', depth - 48),
      _report_java(ifnull(class_name, '?') || ifnull('.' || regexp_extract(field_name, '[^.]*$'), '')))
    FROM (SELECT *, step > 24 AND step <= depth - 24 AS is_gap FROM path CROSS JOIN heap_graph_path_steps($object_id))
    WHERE NOT is_gap OR step = 25
  )
SELECT id, text, text AS name FROM step;

CREATE PERFETTO FUNCTION heap_path(object_id LONG) RETURNS STRING AS
SELECT group_concat(text, ' -> ') FROM heap_path_steps($object_id);

-- Whether it needs no saying why a class is loaded. It does if only soft references hold it, or if its loader may have
-- leaked: that is stopped or closed, is reached through one of its classes, or is one of several with a class of this name.
CREATE PERFETTO FUNCTION _heap_is_settled(class_object_id LONG) RETURNS BOOL AS
SELECT NOT object.is_soft AND CASE
    WHEN loader_id IS NULL THEN 1
    WHEN _heap_tomcat_state(loader_id) NOT NULL THEN _heap_tomcat_state(loader_id) = 'started'
    WHEN _heap_is_closed(loader_id) THEN 0
    WHEN (
      SELECT field_name = '<classloader>' AND NOT class_name REGEXP '^(jdk|sun)\.'
      FROM heap_graph_root_path(loader_id) WHERE object_id = loader_id) THEN 0
    ELSE NOT EXISTS (
      SELECT 1 FROM heap_graph_class AS other
      CROSS JOIN heap_graph_retained_object AS loader ON loader.id = other.classloader_id
      WHERE other.name = (
          SELECT regexp_extract(name, '<(.*)>') FROM heap_graph_class WHERE id = object.type_id)
        AND loader.id <> loader_id AND loader.depth NOT NULL
        AND loader.upid = object.upid AND loader.graph_sample_ts = object.graph_sample_ts)
  END
FROM (SELECT _heap_target($class_object_id, '<classloader>') AS loader_id)
CROSS JOIN heap_graph_retained_object AS object ON object.id = $class_object_id;

-- Says which ThreadLocal an entry belongs to, if the field is a thread's map of them.
CREATE PERFETTO FUNCTION _heap_thread_local(field STRING, entry_id LONG) RETURNS STRING AS
SELECT 'the ThreadLocal ' || holding_field
FROM heap_graph_object_path(_heap_target($entry_id, 'java.lang.ref.Reference.referent'))
WHERE $field GLOB 'java.lang.Thread.*hreadLocals';

-- The path as the programmer wrote it, with a mark for each collection. It starts at the last static field or constant of
-- a class, or at the loader of a running web application.
CREATE PERFETTO FUNCTION heap_short_path_steps(object_id LONG) RETURNS TABLE(id LONG, text STRING, name STRING) AS
WITH
  source AS MATERIALIZED (
    SELECT *,
      CASE
        WHEN is_static OR field_name GLOB '*<resolved_references>' THEN _heap_is_settled(object_id)
        WHEN class_name GLOB '*WebappClassLoader' AND field_name NOT NULL THEN _heap_tomcat_state(object_id) = 'started'
      END AS can_start
    FROM heap_graph_source_steps($object_id)
  ),
  span AS MATERIALIZED (SELECT max(iif(can_start, step, NULL)) AS start, max(step) AS last FROM source HAVING last NOT NULL),
  step(id, text, remark) AS (
    SELECT NULL, 'root: ' || _heap_root($object_id),
      ifnull((
        SELECT ', "' || nullif(name, '') || '"' FROM source CROSS JOIN heap_graph_thread AS thread USING (object_id)
        WHERE step = 0 AND root_type GLOB '*THREAD_OBJECT'), '') || _heap_if_soft!(is_soft)
    FROM span CROSS JOIN heap_graph_object_path($object_id) WHERE start IS NULL
    UNION ALL
    SELECT iif(is_gap, NULL, object_id),
      CASE
        WHEN is_gap THEN printf('(%d more)', last - ifnull(start, 0) - 48)
        WHEN field_name IS NULL AND marks NOT NULL THEN '(' || class_name || ')' || marks
        ELSE _report_java(ifnull(class_name, '?') || ifnull('.' || regexp_extract(field_name, '[^.]*$'), '')) || ifnull(marks, '')
      END,
      CASE
        WHEN is_gap THEN NULL
        WHEN part NOT NULL THEN ' (its ' || part || ')'
        WHEN step = start AND class_name GLOB '*WebappClassLoader' THEN ' (of a running web application)'
        WHEN entry_id NOT NULL THEN ' (' || _heap_thread_local(field_name, entry_id) || ')'
      END
    FROM (
      SELECT *, step > ifnull(start, 0) + 24 AND step <= last - 24 AS is_gap FROM span CROSS JOIN source
      WHERE step >= ifnull(start, 0)
    )
    WHERE NOT is_gap OR step = ifnull(start, 0) + 25
  )
SELECT id, text || ifnull(remark, '') AS text, text AS name FROM step;

CREATE PERFETTO FUNCTION heap_short_path(object_id LONG) RETURNS STRING AS
SELECT group_concat(text, ' -> ') FROM heap_short_path_steps($object_id);

-- What to call an object: a collection or array by the field that has it, and anything else by its class and that field.
-- A part of a collection stands for the collection.
CREATE PERFETTO FUNCTION _heap_naming(object_id LONG)
RETURNS TABLE(subject STRING, subject_id LONG, field STRING, part STRING, thread_local STRING) AS
WITH
  ending AS MATERIALIZED (SELECT * FROM heap_graph_source_steps($object_id) ORDER BY step DESC LIMIT 2),
  named AS (
    SELECT own.*, holder.marks AS holder_marks, _heap_thread_local(holder.field_name, holder.entry_id) AS thread_local,
      -- Fields that the compiler or the dump made up are not in the source.
      iif(holder.field_name GLOB '*.*' AND NOT holder.field_name REGEXP '\.(this\$|<)|\$\$Lambda',
        iif(holder.is_static, 'static ', '') || holder.field_name, NULL) AS field
    FROM (SELECT * FROM ending ORDER BY step DESC LIMIT 1) AS own LEFT JOIN ending AS holder ON holder.step < own.step
  )
SELECT
  CASE
    WHEN container_id NOT NULL AND field NOT NULL AND holder_marks IS NULL THEN field
    ELSE 'One ' || ifnull(class_name, '?') || ifnull(' in ' || coalesce(thread_local, field || ifnull(holder_marks, ''), (
      SELECT _heap_root($object_id) FROM heap_graph_object_path($object_id)
      WHERE step = 0 AND root_type GLOB '*JAVA_FRAME')), '')
  END AS subject,
  ifnull(container_id, object_id) AS subject_id, field, part, thread_local
FROM named;
