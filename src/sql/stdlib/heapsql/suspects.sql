INCLUDE PERFETTO MODULE heapsql.javascript;
INCLUDE PERFETTO MODULE heapsql.sites;

-- Says so if a class is loaded many times over, which is how a leak of class loaders looks.
CREATE PERFETTO FUNCTION _report_loaders(name STRING, upid LONG, ts LONG) RETURNS STRING AS
SELECT printf(' The class %s is loaded %,d times, by instances of %s: the class loaders leak.',
  $name, count(DISTINCT loader.id), min(loader.class_name))
FROM heap_graph_class AS class CROSS JOIN heap_graph_retained_object AS loader ON loader.id = classloader_id
WHERE class.id IN (
    SELECT id FROM heap_graph_class WHERE name = $name AND deobfuscated_name IS NULL
    UNION ALL
    SELECT id FROM heap_graph_class WHERE deobfuscated_name = $name)
  AND classloader_id > 0 AND loader.depth NOT NULL
  AND loader.upid = $upid AND loader.graph_sample_ts = $ts
HAVING count(DISTINCT loader.id) > 2;

-- The leak suspects: the places where bytes accumulate, largest first. The program's come before the runtime's own, and
-- of either, strongly held bytes before those that only soft references hold.
CREATE PERFETTO FUNCTION heap_graph_suspects(dump_id LONG)
RETURNS TABLE(size LONG, percent DOUBLE, count LONG, class_name STRING, instance_count LONG, object_id LONG,
  accumulation_class_name STRING, accumulation_object_id LONG, held_by STRING, is_soft BOOL, is_runtime BOOL,
  summary STRING, fingerprint STRING) AS
WITH
  dump AS MATERIALIZED (SELECT * FROM heap_dump WHERE id = $dump_id AND kind = 'graph'),
  place AS (
    SELECT *, retained_size + retained_native_size AS size,
      holder_id IS NULL OR member_count > 1
        AND 2 * (member_size + member_native_size) >= retained_size + retained_native_size AS is_group,
      -- A loader's list of classes dominates what the static fields of several of them share.
      holder_id IS NULL OR member_class_name NOT GLOB 'java.lang.Class<*'
        AND (SELECT field FROM _heap_naming(holder_id)) IS 'java.lang.ClassLoader.classes' AS is_ownerless
    FROM heap_graph_accumulations((SELECT upid FROM dump), (SELECT ts FROM dump))
  ),
  alike AS MATERIALIZED (
    SELECT place.*, max(size), _report_sum!(size) AS all_size, sum(retained_count) AS all_count,
      -- Instances without an owner are one crowd, wherever the dominator tree has them.
      iif(sum(is_group AND is_ownerless) = count(*), 1, count(*)) AS copies,
      iif(sum(is_group AND is_ownerless) = count(*), sum(member_count), member_count) AS members,
      fingerprint, holding_field AS held_by, object.id AS object_id,
      is_runtime OR path.root_type GLOB '*INTERNED_STRING'
      OR size < 1 << 20 AND path.path REGEXP '^\(module node:internal/(bootstrap/|errors\))|BuiltinModule\(\)\.map' OR EXISTS (
        SELECT 1 FROM heap_graph_object WHERE id = ifnull(member_id, holder_id) AND heap_type REGEXP '(?i)zygote|image'
      ) AS is_builtin
    FROM place
    CROSS JOIN heap_graph_object AS object ON object.id = iif(is_group, member_id, holder_id)
    CROSS JOIN heap_graph_object_path(object.id) AS path
    WHERE NOT is_builtin OR 50.0 * size >= (SELECT size FROM dump)
    GROUP BY fingerprint, place.is_soft, is_builtin
  ),
  suspect AS MATERIALIZED (
    SELECT alike.*, object.class_name, object.self_size, holder.class_name AS holder_class_name,
      named.subject || ' (object ' || named.subject_id || ')' AS subject, named.subject = named.field AS is_field,
      named.field,
      holder.class_name GLOB 'java.lang.Class<*' AS is_class,
      is_group AND member.part IS 'entries' AS has_entries,
      -- Nodes are not entries: a queue has a spare one, and a map may have two kinds.
      iif(is_group AND member.part IS 'entries' AND member.subject_id = named.subject_id,
        heap_graph_length(named.subject_id), NULL) AS entry_count,
      object.is_soft = alike.is_soft AS is_counted,
      iif(is_group, regexp_replace_simple(content_class_name, '^java\.lang\.Class<(.*)>$', '\1'), NULL) AS content
    FROM alike
    CROSS JOIN heap_graph_retained_object AS object ON object.id = object_id
    LEFT JOIN heap_graph_retained_object AS holder ON holder.id = holder_id
    LEFT JOIN _heap_naming(holder_id) AS named
    LEFT JOIN _heap_naming(object_id) AS member
  )
SELECT all_size AS size, _report_percent(all_size, (SELECT size FROM dump)) AS percent,
  all_count AS count, class_name, iif(is_group, members, 1) AS instance_count, object_id,
  holder_class_name AS accumulation_class_name, holder_id AS accumulation_object_id, held_by,
  is_soft, is_builtin AS is_runtime,
  _report_java(CASE
    WHEN is_group THEN
      iif(is_class, 'The static fields of ' || holder_class_name || ' hold ',
        iif(is_ownerless, '', ifnull(subject || iif(has_entries OR content <> class_name, ' has ', ' holds '), '')))
      || iif(has_entries,
        printf('%,d %s', ifnull(entry_count, members), iif(ifnull(entry_count, members) = 1, 'entry', 'entries')),
        _report_counted(members, 'instance') || ' of ' || ifnull(class_name, '?'))
      || ifnull(', holding ' || nullif(content, class_name) || iif(is_ownerless, ',', ''), '')
      || iif(is_ownerless, ' have no single owner. A typical path follows.', '.')
    WHEN retained_count = is_counted AND is_field THEN subject || ' is one ' || class_name || ', this large by itself.'
    WHEN retained_count = is_counted THEN subject || ' is this large by itself.'
    WHEN is_class THEN
      'The static fields of ' || class_name || ' hold ' || _report_counted(retained_count - is_counted, 'object') || '.'
    ELSE subject || ' holds ' || _report_counted(retained_count - is_counted, 'object') || '.'
  END)
  || iif(copies > 1, ' There ' || iif(copies = 2, 'is ', 'are ') || (copies - 1) || ' more like it.', '')
  || ifnull(' Held through ' || nullif(held_by, field) || '.', '')
  || ifnull(_report_definition(object_id, class_name), '')
  || ifnull(_report_loaders(content, (SELECT upid FROM dump), (SELECT ts FROM dump)), '')
  || iif(is_soft, ' Only soft references hold these bytes, so the runtime frees them before it runs out of memory.', '')
  || iif(is_builtin, ' This is the runtime''s own, and seldom a leak.', '') AS summary,
  fingerprint
FROM suspect ORDER BY is_builtin, is_soft, all_size DESC, fingerprint;

-- The leak suspects of a profile: the stacks that grew since the first dump, ranked by their growth and by how steadily
-- it came, and then the largest. The runtime's own come last. A profile may have millions, so only some are sorted.
CREATE PERFETTO MACRO _heap_suspects_among(sites TableOrSubquery, dump_id Expr, max_rows Expr) RETURNS TableOrSubquery AS (
  SELECT site.size, _report_percent(site.size, dump.size) AS percent, site.count,
    iif(dumps_before, site.size - first_size, NULL) AS growth, site.name AS function, library,
    CASE
      WHEN is_runtime THEN 'This is the runtime''s own, and seldom a leak.'
      WHEN NOT dumps_before THEN NULL
      WHEN site.size <= first_size THEN 'It has not grown since the first dump.'
      ELSE printf('It grew from %s, in %,d of %s.', _report_bytes(first_size), rise_count,
        _report_counted(dumps_before, 'interval'))
    END AS summary,
    printf('%016x', hash) AS fingerprint, callsite_id
  FROM (
    SELECT * FROM $sites WHERE size > 0
    ORDER BY is_runtime, max(1.0 * size - first_size, 0) * rise_count DESC, size DESC, hash LIMIT $max_rows
  ) AS site
  CROSS JOIN heap_dump AS dump ON dump.id = $dump_id
);

CREATE PERFETTO FUNCTION heap_profile_suspects(dump_id LONG, max_rows LONG, skip STRING, keep_allocators BOOL)
RETURNS TABLE(size LONG, percent DOUBLE, count LONG, growth LONG, function STRING, library STRING, summary STRING,
  fingerprint STRING, callsite_id LONG) AS
SELECT * FROM _heap_suspects_among!(_heap_stacks!($dump_id, 'unreleased', $skip, $keep_allocators, NULL), $dump_id, $max_rows);

CREATE PERFETTO FUNCTION _report_flag(object_id LONG, field STRING) RETURNS BOOL AS
SELECT bool_value FROM heap_graph_object AS object
CROSS JOIN heap_graph_object_data AS data ON data.id = object.object_data_id
CROSS JOIN heap_graph_primitive AS field ON field.field_set_id = data.field_set_id
WHERE object.id = $object_id AND +field_name = $field;

-- Objects whose life is over, but that are still reachable: Activities, Fragments, and what LeakCanary watches.
CREATE PERFETTO FUNCTION heap_graph_destroyed(dump_id LONG)
RETURNS TABLE(class_name STRING, instance_count LONG, size LONG, object_id LONG, held_by STRING, is_soft BOOL,
  summary STRING, fingerprint STRING) AS
WITH RECURSIVE
  dump AS MATERIALIZED (SELECT * FROM heap_dump WHERE id = $dump_id AND kind = 'graph'),
  class(id, base) AS (
    SELECT id, name FROM heap_graph_class
    WHERE name IN (
      'android.app.Activity', 'android.app.Fragment', 'androidx.fragment.app.Fragment',
      'android.support.v4.app.Fragment')
    UNION
    SELECT child.id, base FROM class CROSS JOIN heap_graph_class AS child ON child.superclass_id = class.id
  ),
  destroyed AS (
    SELECT object.* FROM class CROSS JOIN heap_graph_retained_object AS object ON object.type_id = class.id
    WHERE +upid = (SELECT upid FROM dump) AND +graph_sample_ts = (SELECT ts FROM dump) AND depth NOT NULL AND CASE base
      WHEN 'android.app.Activity' THEN _report_flag(object.id, base || '.mDestroyed')
      -- A Fragment that has lived, and has lost its manager.
      ELSE _report_flag(object.id, base || '.mCalled') AND NOT EXISTS (
        SELECT 1 FROM heap_graph_reference
        WHERE owner_id = object.id AND +field_name = base || '.mFragmentManager' AND owned_id NOT NULL)
    END
    UNION
    SELECT object.* FROM heap_graph_class AS class
    CROSS JOIN heap_graph_object AS watcher ON watcher.type_id = class.id
    CROSS JOIN heap_graph_reference ON owner_id = watcher.id
    CROSS JOIN heap_graph_retained_object AS object ON object.id = owned_id
    WHERE class.name IN ('leakcanary.KeyedWeakReference', 'com.squareup.leakcanary.KeyedWeakReference')
      AND +field_name = 'java.lang.ref.Reference.referent'
      AND +object.upid = (SELECT upid FROM dump) AND +object.graph_sample_ts = (SELECT ts FROM dump) AND depth NOT NULL
  ),
  alike AS MATERIALIZED (
    SELECT class_name, count(*) AS instance_count, group_concat(id) AS ids, min(id) AS object_id, path.is_soft,
      holding_field AS held_by, fingerprint
    FROM destroyed, heap_graph_object_path(id) AS path GROUP BY fingerprint
  )
SELECT class_name, instance_count, retained_size + retained_native_size AS size, object_id, held_by, is_soft,
  class_name || ' is destroyed, but still held' || ifnull(' through ' || held_by, '') || '.'
  || iif(is_soft, ' Only soft references hold it.', '') AS summary,
  fingerprint
FROM alike CROSS JOIN heap_graph_retained_set(ids, NULL) ORDER BY is_soft, size DESC, fingerprint;

-- Memory that could be saved: each kind at level 0, followed by the fields that hold most of it. Duplicates and sparse
-- arrays need an HPROF dump. A heap's text may be secret, so it is read only if the caller asks for it.
CREATE PERFETTO FUNCTION heap_graph_waste(dump_id LONG, max_rows LONG, show_values BOOL)
RETURNS TABLE(level LONG, kind STRING, size LONG, percent DOUBLE, count LONG, name STRING, held_by STRING,
  object_id LONG) AS
WITH
  dump AS MATERIALIZED (SELECT * FROM heap_dump WHERE id = $dump_id AND kind = 'graph'),
  held AS MATERIALIZED (
    SELECT * FROM heap_graph_holder_waste WHERE upid = (SELECT upid FROM dump) AND graph_sample_ts = (SELECT ts FROM dump)
  ),
  found AS MATERIALIZED (
    SELECT kind, wasted_size AS size, count, example_object_id AS object_id, field_name AS held_by,
      class_name || iif(kind = 'sparse_arrays', printf(', %d%% null', 100 * null_count / max(slot_count, 1)), '')
      || ifnull(' in ' || field_name, '')
      || iif($show_values AND kind = 'duplicate_strings',
        ', such as "' || iif(length(example_value) > 40, substr(example_value, 1, 40) || '…', example_value) || '"', '')
      AS name
    FROM heap_graph_field_waste WHERE upid = (SELECT upid FROM dump) AND graph_sample_ts = (SELECT ts FROM dump)
      -- A collection's array is listed as the collection.
      AND NOT (kind = 'sparse_arrays' AND class_name || ' ' || ifnull(field_name, '') IN (
        SELECT array_class_name || ' ' || ifnull(field_name, '') FROM held WHERE array_class_name NOT NULL))
    UNION ALL
    SELECT kind, wasted_size, count, example_object_id, field_name, class_name || ifnull(' in ' || field_name, '') FROM held
  ),
  ranked AS (
    SELECT *, row_number() OVER (PARTITION BY kind ORDER BY size DESC, object_id) AS place FROM found
  ),
  tree(level, kind, size, count, object_id, held_by, name) AS (
    SELECT 0, kind, _report_sum!(size), sum(count), NULL, NULL,
      CASE kind
        WHEN 'duplicate_strings' THEN 'Strings with the same text'
        WHEN 'duplicate_arrays' THEN 'Arrays with the same contents'
        WHEN 'empty_collections' THEN 'Collections that are empty'
        WHEN 'oversized_collections' THEN 'Collections with over twice the room that they need'
        WHEN 'boxed_numbers' THEN 'Boxed numbers'
        ELSE 'Arrays that are mostly null'
      END
    FROM found GROUP BY kind
    UNION ALL
    SELECT 1, kind, size, count, object_id, held_by, name
    FROM ranked WHERE place <= $max_rows OR $max_rows < 0
    UNION ALL
    SELECT 1, kind, _report_sum!(size), sum(count), NULL, NULL, 'in ' || _report_counted(count(*), 'other place')
    FROM ranked WHERE place > $max_rows AND $max_rows >= 0 AND size > 0 GROUP BY kind
  )
SELECT level, kind, size, _report_percent(size, (SELECT size FROM dump)) AS percent, count, name, held_by,
  object_id
FROM tree WHERE size > 0
ORDER BY max(size) OVER (PARTITION BY kind) DESC, kind, level, object_id IS NULL, size DESC, object_id;
