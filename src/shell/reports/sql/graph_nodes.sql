-- Class objects as a Java programmer would say them.
CREATE OR REPLACE PERFETTO FUNCTION report_java(steps STRING) RETURNS STRING AS
SELECT regexp_replace_simple(
  regexp_replace_simple($steps, 'java\.lang\.Class<(\S+?)>(?=\.[^<])', 'static \1'),
  'java\.lang\.Class<(\S+?)>', 'class \1');

-- The shortest root path of an object, as steps joined by ' -> '.
CREATE OR REPLACE PERFETTO FUNCTION ${side}_path(object_id LONG) RETURNS STRING AS
SELECT 'root: ' || lower(replace(replace(root_type, 'ROOT_', ''), '_', ' ')) || ' -> ' || report_java(path)
FROM ${from}heap_graph_object_path($object_id);

-- The tree of root paths. Sizes include native bytes.
CREATE OR REPLACE PERFETTO VIEW ${side}_node AS
SELECT id, parent_id, path_hash AS hash, id AS site_id, class_name, field_name, example_object_id,
  self_size + self_native_size AS size, self_count AS count,
  cumulative_size + cumulative_native_size AS cumulative_size
FROM ${from}heap_graph_path_tree WHERE upid = ${upid} AND graph_sample_ts = ${ts};

CREATE OR REPLACE PERFETTO FUNCTION ${side}_node_name(id LONG) RETURNS STRING AS
SELECT ifnull(regexp_extract(field_name, '[^.]*$') || ': ', '') || ifnull(report_java(class_name), '?')
FROM ${side}_node WHERE id = $id;

-- What patterns are matched against: a step's class, and its field under either class that has it.
CREATE OR REPLACE PERFETTO VIEW ${side}_alias AS
SELECT id, class_name AS name FROM ${side}_node
UNION ALL
SELECT id, field_name FROM ${side}_node WHERE field_name NOT NULL
UNION ALL
SELECT id, substr(class_name, 17, length(class_name) - 17) FROM ${side}_node
WHERE class_name GLOB 'java.lang.Class<*>'
UNION ALL
SELECT node.id, owner.class_name || regexp_extract('.' || node.field_name, '\.[^.]*$')
FROM ${side}_node AS node CROSS JOIN ${side}_node AS owner ON owner.id = node.parent_id
WHERE node.field_name NOT NULL;

-- Where bytes are counted: here, at each path.
CREATE OR REPLACE PERFETTO VIEW ${side}_site AS
SELECT id, hash, class_name AS name, NULL AS library, NULL AS tag, size, count FROM ${side}_node;

CREATE OR REPLACE PERFETTO FUNCTION ${side}_steps(id LONG) RETURNS STRING AS
SELECT ${side}_path(example_object_id) FROM ${side}_node WHERE id = $id;

CREATE OR REPLACE PERFETTO VIEW ${side}_by_class AS
SELECT ifnull(class_name, '?') AS name, NULL AS library,
  report_sum!(iif('${measure}' = 'total', self_size + native_size, reachable_size + reachable_native_size)) AS size,
  sum(iif('${measure}' = 'total', object_count, reachable_count)) AS count,
  report_sum!(retained_size + retained_native_size) AS retained_size
FROM ${from}heap_graph_retained_class WHERE upid = ${upid} AND graph_sample_ts = ${ts}
GROUP BY 1 HAVING count;
