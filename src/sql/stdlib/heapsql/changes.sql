INCLUDE PERFETTO MODULE heapsql.sites;
INCLUDE PERFETTO MODULE before.heapsql.sites;

-- The dumps of the trace that is attached as `before`, or else of this one.
CREATE PERFETTO VIEW heap_earlier_dump AS SELECT * FROM before_heap_dump;

CREATE PERFETTO VIEW _heap_earlier_leading_dump AS SELECT * FROM before__heap_leading_dump;

-- The earlier heap that goes with each: of the same program, in whatever folder that was built. Processes that share
-- a name are paired by size, and a lone one on each side whatever its name.
CREATE PERFETTO TABLE _heap_pair AS
WITH
  heap AS (
    SELECT 0 AS is_before, heap_id, json_array(kind, heap, unit, is_live) AS sort, process_name, peak_size
    FROM heap_dump WHERE is_peak
    UNION ALL
    SELECT 1, heap_id, json_array(kind, heap, unit, is_live), process_name, peak_size FROM before_heap_dump WHERE is_peak
  ),
  rival AS (
    SELECT *, column1 AS distance,
      json_array(sort, column1, CASE column1 WHEN 0 THEN process_name WHEN 1 THEN _report_library(process_name) END) AS family
    FROM heap, (VALUES (0), (1), (2))
  ),
  placed AS MATERIALIZED (
    SELECT is_before, heap_id, distance, family, count(*) OVER (PARTITION BY family) AS rivals,
      sum(is_before) OVER (PARTITION BY family) AS earlier_rivals,
      row_number() OVER (PARTITION BY family, is_before ORDER BY peak_size DESC, heap_id) AS place
    FROM rival
  )
SELECT a.heap_id, b.heap_id AS before_heap_id, min(a.distance) AS distance
FROM _report_many!(placed) AS a
CROSS JOIN placed AS b ON b.family = a.family AND b.is_before = 1 AND b.place = min(a.place, a.earlier_rivals)
WHERE NOT a.is_before AND (a.distance < 2 OR a.rivals = 2) GROUP BY a.heap_id;

-- The dump to compare with: its number, or 'peak'.
CREATE PERFETTO FUNCTION heap_dump_before(dump_id LONG, number ANY, is_same_trace BOOL) RETURNS LONG AS
SELECT b.id FROM heap_dump AS a CROSS JOIN _heap_pair USING (heap_id)
CROSS JOIN before_heap_dump AS b ON b.heap_id = iif($is_same_trace, a.heap_id, before_heap_id)
WHERE a.id = $dump_id AND iif($number IS 'peak', b.is_peak, $number IN (b.dump, b.dump - b.dump_count - 1));

-- Each site of either dump, with what it has in both. One that is gone has a negative id.
CREATE PERFETTO FUNCTION heap_changes(before_id LONG, dump_id LONG, skip STRING, keep_allocators BOOL)
RETURNS TABLE(id LONG, parent_id LONG, hash LONG, name STRING, library STRING, tag STRING, field_name STRING,
  growth LONG, count_growth LONG, before_size LONG, size LONG, count LONG, before_cumulative_size LONG,
  cumulative_size LONG, is_new BOOL, callsite_id LONG, object_id LONG) AS
WITH
  a AS MATERIALIZED (SELECT * FROM _report_many!(heap_sites($dump_id, 'unreleased', $skip, $keep_allocators))),
  b AS MATERIALIZED (SELECT * FROM _report_many!(before_heap_sites($before_id, 'unreleased', $skip, $keep_allocators)))
SELECT a.id, a.parent_id, hash, a.name, a.library, a.tag, a.field_name, a.size - ifnull(b.size, 0) AS growth,
  a.count - ifnull(b.count, 0) AS count_growth, ifnull(b.size, 0) AS before_size, a.size, a.count,
  ifnull(b.cumulative_size, 0) AS before_cumulative_size, a.cumulative_size,
  b.id IS NULL OR b.size = 0 AND a.callsite_id NOT NULL AS is_new, a.callsite_id, a.object_id
FROM a LEFT JOIN b USING (hash)
UNION ALL
SELECT -1 - b.id, ifnull(a.id, -1 - b.parent_id), b.hash, b.name, b.library, b.tag, b.field_name, -b.size, -b.count,
  b.size, 0, 0 * b.count, b.cumulative_size, 0, 0, NULL, NULL
FROM b LEFT JOIN b AS parent ON parent.id = b.parent_id LEFT JOIN a ON a.hash = parent.hash
WHERE b.hash NOT IN (SELECT hash FROM a);

-- Only the stacks of heap_changes that have bytes of their own in either dump.
CREATE PERFETTO FUNCTION _heap_stack_changes(before_id LONG, dump_id LONG, skip STRING, keep_allocators BOOL)
RETURNS TABLE(hash LONG, name STRING, library STRING, tag STRING, growth LONG, count_growth LONG, before_size LONG,
  size LONG, count LONG, is_new BOOL, callsite_id LONG) AS
SELECT hash, name, library, tag, size - before_size AS growth, count - before_count AS count_growth, before_size, size,
  count, before_size = 0 AS is_new, callsite_id
FROM (
  -- The other columns come from the row that max() chooses.
  SELECT hash, max(is_after), name, library, tag, size, count, callsite_id, sum(before_size) AS before_size,
    ifnull(sum(before_count), 0) AS before_count
  FROM (
    SELECT hash, 1 AS is_after, name, library, tag, size, count, callsite_id, 0 AS before_size, 0 AS before_count
    FROM _heap_stacks!($dump_id, 'unreleased', $skip, $keep_allocators, NULL)
    UNION ALL
    SELECT hash, 0, name, library, tag, 0, 0 * count, NULL, size, count
    FROM before__heap_stacks!($before_id, 'unreleased', $skip, $keep_allocators, NULL)
  )
  GROUP BY hash
);

-- The root paths that the earlier heap dump lacks, each with all that lies below it. Specks are left out. So is a
-- class loader that was there before: the JIT compiler makes one a root for a moment, which moves the paths of all statics.
CREATE PERFETTO FUNCTION heap_new_paths(before_id LONG, dump_id LONG)
RETURNS TABLE(size LONG, hash LONG, object_id LONG) AS
WITH
  path AS MATERIALIZED (
    SELECT path.* FROM heap_dump AS dump CROSS JOIN heap_graph_large_paths(upid, ts, size / 100000 + 1, NULL) AS path
    WHERE dump.id = $dump_id AND kind = 'graph'
  ),
  old AS MATERIALIZED (
    SELECT id FROM path
    WHERE path_hash IN (SELECT hash FROM before__heap_known_paths($before_id, (SELECT group_concat(path_hash) FROM path)))
  )
SELECT cumulative_size AS size, path_hash AS hash, example_object_id AS object_id FROM path
WHERE id NOT IN old AND (parent_id IS NULL OR parent_id IN old)
  AND NOT iif(example_object_id IN (SELECT classloader_id FROM heap_graph_class WHERE classloader_id NOT NULL), EXISTS (
    SELECT 1 FROM heap_graph_retained_object AS loader
    CROSS JOIN heap_classes($dump_id, 'unreleased') AS now ON now.name = loader.class_name
    CROSS JOIN before_heap_classes($before_id, 'unreleased') AS earlier ON earlier.name = now.name
    WHERE loader.id = example_object_id AND earlier.count >= now.count), 0)
ORDER BY size DESC, hash;

-- The nodes of heap_graph_holder_tree that are large enough to matter, with how they changed.
CREATE PERFETTO FUNCTION _heap_holder_changes(before_id LONG, dump_id LONG)
RETURNS TABLE(id LONG, parent_id LONG, field_name STRING, class_name STRING, example_object_id LONG, instance_count LONG,
  size LONG, count LONG, before_size LONG, before_count LONG, added LONG, growth LONG, self_growth LONG,
  has_changed BOOL, has_multiplied BOOL) AS
WITH
  dump AS MATERIALIZED (
    SELECT upid, ts,
      max(abs(size - (SELECT total(size) FROM before_heap_dump WHERE id = $before_id AND kind = 'graph')) / 1000,
        size / 1000000, 1) AS least
    FROM heap_dump WHERE id = $dump_id AND kind = 'graph'
  ),
  a AS MATERIALIZED (
    SELECT node.* FROM _report_many!(dump)
    CROSS JOIN heap_graph_large_holders(upid, ts, CAST(least AS INT) + (least > CAST(least AS INT)), NULL) AS node
  ),
  b AS MATERIALIZED (
    SELECT * FROM _report_many!(before__heap_holders($before_id, (SELECT group_concat(holder_hash) FROM a)))
  ),
  node AS (
    SELECT a.id, parent_id, field_name, class_name, example_object_id, a.self_count AS instance_count,
      a.cumulative_size AS size, a.cumulative_count AS count, ifnull(b.cumulative_size, 0) AS before_size,
      ifnull(b.cumulative_count, 0) AS before_count, a.self_count - ifnull(b.self_count, 0) AS added,
      a.cumulative_size - ifnull(b.cumulative_size, 0) AS growth, a.self_size - ifnull(b.self_size, 0) AS self_growth
    FROM a LEFT JOIN b USING (holder_hash)
  )
SELECT *, abs(growth) >= (SELECT least FROM dump) AS has_changed,
  -- Added instances of the usual size would explain half of the growth.
  instance_count > 1 AND added > 0 AND (added = instance_count
    OR 2.0 * added * iif(added < 64, 1.0 * before_size / (instance_count - added), 1.0 * size / instance_count) >= growth)
  AS has_multiplied
FROM node;

-- What grew in a heap dump, by who holds it; most first. A finding starts at a field of the program, and has all that grew
-- below it but for other findings. It is not split below instances that have multiplied, since those are the leak.
CREATE PERFETTO FUNCTION heap_graph_findings(before_id LONG, dump_id LONG)
RETURNS TABLE(growth LONG, count_growth LONG, before_size LONG, size LONG, count LONG, status STRING, object_id LONG,
  member_id LONG, held_by STRING, summary STRING, fingerprint STRING) AS
WITH RECURSIVE
  holder AS MATERIALIZED (SELECT * FROM _report_many!(_heap_holder_changes($before_id, $dump_id))),
  walk(id, finding, outer_finding, is_end, is_class) AS (
    SELECT id, id, NULL, has_multiplied, class_name GLOB 'java.lang.Class<*' FROM holder WHERE parent_id IS NULL
    UNION ALL
    SELECT node.id,
      iif(has_changed AND field_name GLOB '*.*' AND (is_class OR NOT _report_is_plumbing!(field_name)), node.id, finding),
      finding, has_multiplied, 0
    FROM walk CROSS JOIN holder AS node ON node.parent_id = walk.id WHERE NOT is_end
  ),
  start AS MATERIALIZED (SELECT * FROM walk JOIN holder USING (id) WHERE id = finding),
  own AS (
    SELECT id, sum(size) AS size, sum(count) AS count, sum(before_size) AS before_size, sum(before_count) AS before_count
    FROM (
      SELECT id, size, count, before_size, before_count FROM start
      UNION ALL
      SELECT outer_finding, -size, -count, -before_size, -before_count FROM start WHERE outer_finding NOT NULL
    )
    GROUP BY id
  ),
  main AS MATERIALIZED (
    SELECT finding, holder.*, max(iif(has_multiplied, growth, self_growth)),
      iif(has_multiplied AND id <> finding, parent_id, id) AS holder_id
    FROM walk JOIN holder USING (id) GROUP BY finding
  ),
  heaviest AS MATERIALIZED (SELECT parent_id, id, class_name, max(growth) FROM holder WHERE growth > 0 GROUP BY parent_id),
  -- Down through what grew most, to the first class that is not plumbing.
  content(finding, id, class_name) AS (
    SELECT finding, id, class_name FROM main WHERE added > 0
    UNION ALL
    SELECT finding, heaviest.id, heaviest.class_name FROM content CROSS JOIN heaviest ON parent_id = content.id
    WHERE _report_is_plumbing!(content.class_name)
  ),
  found AS (
    SELECT own.*, main.example_object_id AS member_id, holder.example_object_id AS object_id, fingerprint,
      iif(start.outer_finding IS NULL, holding_field,
        iif(parent.class_name GLOB 'java.lang.Class<*', 'static ', '') || start.field_name) AS held_by,
      main.parent_id IS NULL AS is_ownerless, main.added, main.instance_count, main.class_name,
      nullif(content.class_name, main.class_name) AS content_class_name,
      (SELECT part FROM _heap_naming(main.example_object_id)) AS part
    FROM own JOIN main ON main.finding = own.id JOIN start ON start.id = own.id JOIN holder ON holder.id = holder_id
    LEFT JOIN holder AS parent ON parent.id = start.parent_id
    LEFT JOIN content ON content.finding = own.id AND NOT _report_is_plumbing!(content.class_name)
    CROSS JOIN heap_graph_object_path(holder.example_object_id)
    WHERE own.size > own.before_size
  )
SELECT size - before_size AS growth, count - before_count AS count_growth, before_size, size, count,
  iif(before_count, NULL, 'new') AS status, object_id, member_id, held_by,
  _report_java(iif(is_ownerless, '', ifnull(held_by, (SELECT subject FROM _heap_naming(object_id))) || ': ') ||
    CASE
      WHEN added > 0 THEN printf('%,d %s %s', added, iif(added = instance_count, 'new', 'more'),
          iif(part = 'entries', iif(added = 1, 'entry', 'entries'), class_name))
        || ifnull(', holding ' || content_class_name, '')
        || iif(is_ownerless AND added > 1, ', with no single owner. A typical path follows', '')
      WHEN class_name GLOB 'java.lang.Class<*' THEN 'the static fields of ' || class_name || ' grew'
      ELSE iif(instance_count = 1, 'one ', printf('%,d of ', instance_count)) || class_name || ' grew'
    END) || '.' AS summary,
  fingerprint
FROM found ORDER BY growth DESC, id;

-- What has grown in a heap since its first dump, and in how many of the intervals between its dumps. What grew by most
-- and most steadily comes first. It needs no trace attached as `before`.
CREATE PERFETTO FUNCTION heap_graph_growth(dump_id LONG)
RETURNS TABLE(growth LONG, count_growth LONG, before_size LONG, size LONG, count LONG, status STRING, object_id LONG,
  held_by STRING, rise_count LONG, summary STRING, fingerprint STRING) AS
WITH
  last AS MATERIALIZED (SELECT * FROM heap_dump WHERE id = $dump_id AND kind = 'graph' AND dumps_before > 0),
  whole AS MATERIALIZED (
    SELECT finding.*, dumps_before FROM last CROSS JOIN heap_graph_findings(last.id - dumps_before, last.id) AS finding
  ),
  rise AS MATERIALIZED (
    SELECT dump.id, ifnull(held_by, fingerprint) AS holder, sum(growth) AS growth
    FROM last CROSS JOIN heap_dump AS dump CROSS JOIN heap_graph_findings(dump.id - 1, dump.id)
    WHERE last.dumps_before > 1 AND dump.heap_id = last.heap_id AND dump.dump BETWEEN 2 AND last.dump
    GROUP BY 1, 2
  ),
  counted AS (
    SELECT *, max(1, (SELECT count(*) FROM rise WHERE holder = ifnull(held_by, fingerprint))) AS rise_count FROM whole
  )
SELECT growth, count_growth, before_size, size, count, status, object_id, held_by, rise_count,
  summary || printf(' It grew from %s, in %,d of %s.', _report_bytes(before_size), rise_count,
    _report_counted(dumps_before, 'interval')) AS summary,
  fingerprint
FROM counted ORDER BY 1.0 * growth * rise_count DESC, fingerprint;

-- A heap dump's classes whose bytes changed. For one whose instances have multiplied, `added_retained_size` is the growth
-- of all that those hold. That is its `weight` too, unless it is the runtime's, which only wraps the program's objects.
CREATE PERFETTO FUNCTION heap_class_changes(before_id LONG, dump_id LONG)
RETURNS TABLE(name STRING, growth LONG, count_growth LONG, added_retained_size LONG, before_size LONG, size LONG,
  count LONG, weight LONG) AS
WITH RECURSIVE
  holder AS MATERIALIZED (SELECT * FROM _report_many!(_heap_holder_changes($before_id, $dump_id))),
  downward(id, class_name, growth, has_multiplied, above) AS (
    SELECT id, class_name, growth, has_multiplied, ';' FROM holder WHERE parent_id IS NULL
    UNION ALL
    SELECT node.id, node.class_name, node.growth, node.has_multiplied,
      above || iif(downward.has_multiplied, concat(downward.class_name, ';'), '')
    FROM downward CROSS JOIN holder AS node ON node.parent_id = downward.id
  ),
  added AS MATERIALIZED (
    SELECT class_name AS name, _report_sum!(growth) AS added_size FROM downward
    WHERE has_multiplied AND NOT instr(above, ';' || class_name || ';') GROUP BY class_name
  ),
  paired AS (
    SELECT name, sum(size) - sum(before_size) AS growth, sum(count_growth) AS count_growth,
      sum(before_size) AS before_size, sum(size) AS size, sum(count) AS count
    FROM (
      SELECT name, size, 0 AS before_size, count, count AS count_growth FROM heap_classes($dump_id, 'unreleased')
      UNION ALL
      SELECT name, 0, size, 0, -count FROM before_heap_classes($before_id, 'unreleased')
    )
    GROUP BY name
  )
SELECT *, iif(_report_is_plumbing!(name), growth, added_retained_size) AS weight
FROM (
  SELECT name, growth, count_growth, iif(growth > 0, max(growth, ifnull(added_size, 0)), growth) AS added_retained_size,
    before_size, size, count
  FROM _report_many!(paired) LEFT JOIN added USING (name) WHERE growth <> 0
);
