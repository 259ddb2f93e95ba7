INCLUDE PERFETTO MODULE heapsql.names;

-- Says whose local variable an object's root is, if the dump has thread stacks.
CREATE PERFETTO FUNCTION _heap_local(object_id LONG) RETURNS STRING AS
SELECT ifnull(' of ' || frame.class_name || '.' || method_name, '') || ifnull(' in thread "' || nullif(thread.name, '') || '"', '')
FROM heap_graph_frame_object AS local
CROSS JOIN heap_graph_thread AS thread ON thread.id = local.thread_id
LEFT JOIN heap_graph_thread_frame AS frame ON frame.id = frame_id
WHERE local.object_id = (SELECT object_id FROM heap_graph_root_path($object_id) LIMIT 1)
ORDER BY frame.depth DESC LIMIT 1;

-- An object's root path: the kind of root, and then each holder with its field. A very long one loses its middle.
CREATE PERFETTO FUNCTION heap_path_steps(object_id LONG) RETURNS TABLE(id LONG, text STRING, name STRING) AS
WITH
  path AS MATERIALIZED (
    SELECT depth, is_soft, lower(replace(replace(root_type, 'ROOT_', ''), '_', ' ')) AS root
    FROM heap_graph_object_path($object_id)
  ),
  step(id, text) AS (
    SELECT NULL, 'root: '
      || CASE root
        WHEN 'sticky class' THEN 'a class that is never unloaded'
        WHEN 'java frame' THEN 'a local variable' || ifnull(_heap_local($object_id), '')
        WHEN 'jni local' THEN 'a JNI local reference' || ifnull(_heap_local($object_id), '')
        WHEN 'jni global' THEN 'a JNI global reference, from native code'
        WHEN 'thread object' THEN 'a running thread'
        ELSE root
      END
      || iif(is_soft, ' (only soft references hold the end of this path)', '')
    FROM path
    UNION ALL
    SELECT iif(is_gap, NULL, object_id), iif(is_gap, printf('(%d more)', depth - 48),
      _report_java(ifnull(class_name, '?') || ifnull('.' || regexp_extract(field_name, '[^.]*$'), '')))
    FROM (SELECT *, step > 24 AND step <= depth - 24 AS is_gap FROM path CROSS JOIN heap_graph_path_steps($object_id))
    WHERE NOT is_gap OR step = 25
  )
SELECT id, text, text AS name FROM step;

CREATE PERFETTO FUNCTION heap_path(object_id LONG) RETURNS STRING AS
SELECT group_concat(text, ' -> ') FROM heap_path_steps($object_id);
