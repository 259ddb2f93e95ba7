-- Class objects as a Java programmer would say them.
CREATE OR REPLACE PERFETTO FUNCTION report_java(steps STRING) RETURNS STRING AS
SELECT regexp_replace_simple(
  regexp_replace_simple($steps, 'java\.lang\.Class<(\S+?)>(?=\.[^<])', 'static \1'),
  'java\.lang\.Class<(\S+?)>', 'class \1');

-- Says whose local variable an object's root is, if the dump has thread stacks.
CREATE OR REPLACE PERFETTO FUNCTION ${side}_local(object_id LONG) RETURNS STRING AS
SELECT ifnull(' of ' || frame.class_name || '.' || method_name, '') || ifnull(' in thread "' || nullif(thread.name, '') || '"', '')
FROM ${from}heap_graph_frame_object AS local
CROSS JOIN ${from}heap_graph_thread AS thread ON thread.id = local.thread_id
LEFT JOIN ${from}heap_graph_thread_frame AS frame ON frame.id = frame_id
WHERE local.object_id = (SELECT object_id FROM ${from}heap_graph_root_path($object_id) LIMIT 1)
ORDER BY frame.depth DESC LIMIT 1;

-- The root path of an object, as steps joined by ' -> '.
CREATE OR REPLACE PERFETTO FUNCTION ${side}_path(object_id LONG) RETURNS STRING AS
SELECT 'root: '
  || CASE root
    WHEN 'sticky class' THEN 'a class that is never unloaded'
    WHEN 'java frame' THEN 'a local variable' || ifnull(${side}_local($object_id), '')
    WHEN 'jni local' THEN 'a JNI local reference' || ifnull(${side}_local($object_id), '')
    WHEN 'jni global' THEN 'a JNI global reference, from native code'
    WHEN 'thread object' THEN 'a running thread'
    ELSE root
  END
  || iif(is_soft, ' (only soft references hold the end of this path)', '')
  || ' -> ' || report_java(path)
FROM (
  SELECT path, is_soft, lower(replace(replace(root_type, 'ROOT_', ''), '_', ' ')) AS root
  FROM ${from}heap_graph_object_path($object_id)
);

-- The tree of root paths. Sizes include native bytes.
CREATE OR REPLACE PERFETTO VIEW ${side}_node AS
SELECT id, parent_id, path_hash AS hash, class_name, field_name, example_object_id, is_soft,
  self_size + self_native_size AS size, self_count AS count,
  cumulative_size + cumulative_native_size AS cumulative_size
FROM ${from}heap_graph_path_tree WHERE upid = ${upid} AND graph_sample_ts = ${ts};

CREATE OR REPLACE PERFETTO FUNCTION ${side}_node_name(id LONG) RETURNS STRING AS
SELECT ifnull(regexp_extract(field_name, '[^.]*$') || ': ', '') || ifnull(report_java(class_name), '?')
FROM ${side}_node WHERE id = $id;

-- What patterns are matched against: a step's class, and its field under either class that has it.
CREATE OR REPLACE PERFETTO MACRO report_aliases(nodes TableOrSubquery) RETURNS TableOrSubquery AS (
  SELECT id, class_name AS name FROM $nodes
  UNION ALL
  SELECT id, field_name FROM $nodes WHERE field_name NOT NULL
  UNION ALL
  SELECT id, substr(class_name, 17, length(class_name) - 17) FROM $nodes WHERE class_name GLOB 'java.lang.Class<*>'
  UNION ALL
  SELECT node.id, owner.class_name || regexp_extract('.' || node.field_name, '\.[^.]*$')
  FROM $nodes AS node CROSS JOIN $nodes AS owner ON owner.id = node.parent_id
  WHERE node.field_name NOT NULL
);

CREATE OR REPLACE PERFETTO VIEW ${side}_alias AS SELECT * FROM report_aliases!(${side}_node);

-- The tree of paths that take soft references like any other, tell a list's ends apart and have names as dumped. A
-- row is for those of a path's objects that are in one node.
CREATE OR REPLACE PERFETTO VIEW ${side}_plain_path AS
SELECT id, parent_id, path_hash AS hash, class_name, field_name, node_id, size, is_overtaken
FROM ${from}__heapsql_plain_path WHERE upid = ${upid} AND graph_sample_ts = ${ts};

CREATE OR REPLACE PERFETTO VIEW ${side}_plain_alias AS
WITH node AS MATERIALIZED (SELECT DISTINCT id, parent_id, class_name, field_name FROM ${side}_plain_path)
SELECT * FROM report_aliases!(node);

-- Where bytes are counted: here, at each path.
CREATE OR REPLACE PERFETTO VIEW ${side}_site AS
SELECT id, hash, class_name AS name, NULL AS library, NULL AS tag, size, count FROM ${side}_node;

CREATE OR REPLACE PERFETTO FUNCTION ${side}_steps(id LONG) RETURNS STRING AS
SELECT ${side}_path(example_object_id) FROM ${side}_node WHERE id = $id;

CREATE OR REPLACE PERFETTO VIEW ${side}_by_class AS
SELECT ifnull(class_name, '?') AS name, NULL AS library,
  report_sum!(iif('${measure}' = 'total', self_size + native_size, reachable_size + reachable_native_size)) AS size,
  sum(iif('${measure}' = 'total', object_count, reachable_count)) AS count,
  report_sum!(name_retained_size) AS retained_size
FROM ${from}heap_graph_retained_class WHERE upid = ${upid} AND graph_sample_ts = ${ts}
GROUP BY 1 HAVING count;
