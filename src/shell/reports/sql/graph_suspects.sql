-- Says so if a class is loaded many times over, which is how a leak of class loaders looks.
CREATE OR REPLACE PERFETTO FUNCTION report_loaders(name STRING) RETURNS STRING AS
SELECT printf(' The class %s is loaded %,d times, by instances of %s: the class loaders leak.',
  $name, count(DISTINCT loader.id), min(loader.class_name))
FROM heap_graph_class AS class CROSS JOIN heap_graph_retained_object AS loader ON loader.id = classloader_id
WHERE ifnull(deobfuscated_name, name) = $name AND classloader_id > 0 AND loader.depth NOT NULL
  AND loader.upid = ${upid} AND loader.graph_sample_ts = ${ts}
HAVING count(DISTINCT loader.id) > 2;

-- The leak suspects: the places where bytes accumulate, largest first. The program's come before the runtime's own, and
-- of either, strongly held bytes before those that only soft references hold.
WITH
  place AS (
    SELECT *, retained_size + retained_native_size AS size,
      holder_id IS NULL OR member_count > 1
        AND 2 * (member_size + member_native_size) >= retained_size + retained_native_size AS is_group
    FROM heap_graph_accumulations(${upid}, ${ts})
  ),
  alike AS MATERIALIZED (
    SELECT place.*, max(size), report_sum!(size) AS all_size, sum(retained_count) AS all_count,
      count(*) AS copies, fingerprint, object.id AS object_id,
      is_runtime OR path.root_type GLOB '*INTERNED_STRING' OR EXISTS (
        SELECT 1 FROM heap_graph_object WHERE id = ifnull(member_id, holder_id) AND heap_type REGEXP '(?i)zygote|image'
      ) AS is_builtin
    FROM place
    CROSS JOIN heap_graph_object AS object ON object.id = iif(is_group, member_id, holder_id)
    CROSS JOIN heap_graph_object_path(object.id) AS path
    WHERE NOT is_builtin OR 50.0 * size >= (SELECT size FROM report_dump)
    GROUP BY fingerprint, place.is_soft, is_builtin
  ),
  suspect AS MATERIALIZED (
    SELECT alike.*, object.class_name, object.self_size, holder.class_name AS holder_class_name,
      object.is_soft = alike.is_soft AS is_counted,
      report_holding_field(object_id) AS held_by,
      iif(is_group, regexp_replace_simple(content_class_name, '^java\.lang\.Class<(.*)>$', '\1'), NULL) AS content
    FROM (SELECT * FROM alike ORDER BY is_builtin, is_soft, all_size DESC, fingerprint LIMIT ${limit}) AS alike
    CROSS JOIN heap_graph_retained_object AS object ON object.id = object_id
    LEFT JOIN heap_graph_retained_object AS holder ON holder.id = holder_id
  )
SELECT all_size AS size, report_percent(all_size, (SELECT size FROM report_dump)) AS percent,
  all_count AS count, class_name, iif(is_group, member_count, 1) AS instance_count, object_id,
  holder_class_name AS accumulation_class_name, holder_id AS accumulation_object_id, held_by,
  is_soft, is_builtin AS is_runtime,
  report_java(CASE
    WHEN is_group THEN
      report_counted(member_count, 'instance') || ' of ' || ifnull(class_name, '?')
      || ifnull(', holding ' || nullif(content, class_name) || ',', '')
      || ifnull(' accumulate in one ' || holder_class_name || '.', ' have no single owner. A typical path follows.')
    WHEN retained_count = is_counted THEN 'One ' || ifnull(class_name, '?') || ' is this large by itself.'
    WHEN class_name GLOB 'java.lang.Class<*' THEN
      'The static fields of ' || class_name || ' hold ' || report_counted(retained_count - is_counted, 'object') || '.'
    ELSE 'One ' || ifnull(class_name, '?') || ' holds ' || report_counted(retained_count - is_counted, 'other object') || '.'
  END)
  || iif(copies > 1, ' There ' || iif(copies = 2, 'is ', 'are ') || (copies - 1) || ' more like it.', '')
  || ifnull(' Held through ' || held_by || '.', '') || ifnull(report_loaders(content), '')
  || iif(is_soft, ' Only soft references hold these bytes, so the runtime frees them before it runs out of memory.', '')
  || iif(is_builtin, ' This is the runtime''s own, and seldom a leak.', '') AS summary,
  fingerprint, report_path(object_id) AS path,
  (SELECT count(*) FROM alike) AS _all_rows, (SELECT total(all_size) FROM alike) AS _all_size
FROM suspect ORDER BY is_builtin, is_soft, all_size DESC, fingerprint;
