INCLUDE PERFETTO MODULE heapsql.notes;
INCLUDE PERFETTO MODULE heapsql.sites;

-- What patterns are matched against in a tree of paths: a step's class, and its field under either class that has it.
CREATE PERFETTO MACRO _report_aliases(nodes TableOrSubquery) RETURNS TableOrSubquery AS (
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

-- The nodes of a tree that the table `rule` covers, with each line that does. A rule covers all below its match.
CREATE PERFETTO MACRO _report_covered(nodes TableOrSubquery) RETURNS TableOrSubquery AS (
  WITH RECURSIVE
    alias AS MATERIALIZED (
      SELECT * FROM _report_aliases!($nodes) LIMIT iif(EXISTS (SELECT 1 FROM rule WHERE hash IS NULL), -1, 0)
    ),
    matched AS MATERIALIZED (
      SELECT name, min(line) AS line
      FROM (SELECT * FROM rule WHERE hash IS NULL) CROSS JOIN (SELECT DISTINCT name FROM alias)
      WHERE _report_matches!(name, pattern) GROUP BY name
    ),
    below(id, line) AS (
      SELECT id, line FROM alias JOIN matched USING (name)
      UNION
      SELECT id, line FROM $nodes CROSS JOIN rule USING (hash)
      UNION
      SELECT node.id, line FROM below CROSS JOIN $nodes AS node ON node.parent_id = below.id
    )
  SELECT * FROM below
);

CREATE PERFETTO FUNCTION _heap_rules(rules STRING) RETURNS TABLE(line LONG, pattern STRING, hash LONG) AS
SELECT key AS line, _report_glob(regexp_replace_simple(value, '^(static|class) ', '')) AS pattern,
  CASE WHEN digits NOT NULL THEN unhex(substr(digits, 1, 8)) << 32 | unhex(substr(digits, 9)) END AS hash
FROM (SELECT key, value, regexp_extract(value, '^\[?([[:xdigit:]]{16})\]?$') AS digits FROM json_each($rules));

-- The rules as _heap_stacks takes them.
CREATE PERFETTO FUNCTION _heap_stack_rules(rules STRING) RETURNS STRING MEMOIZED AS
WITH
  rule AS MATERIALIZED (SELECT * FROM _heap_rules($rules)),
  patterns AS (SELECT * FROM rule WHERE hash IS NULL)
SELECT group_concat(rules) FROM (
  SELECT rules FROM _heap_matched_functions!(patterns)
  UNION ALL
  SELECT printf('%d#%x', line, hash) FROM rule WHERE hash NOT NULL
);

CREATE PERFETTO FUNCTION _heap_suppressed_paths(dump_id LONG, rules STRING)
RETURNS TABLE(line LONG, hash LONG, size LONG) AS
WITH
  dump AS MATERIALIZED (SELECT * FROM heap_dump WHERE id = $dump_id),
  rule AS MATERIALIZED (SELECT * FROM _heap_rules($rules)),
  site AS MATERIALIZED (
    SELECT id, parent_id, hash, name AS class_name, field_name, size
    FROM _report_many!(heap_sites($dump_id, 'unreleased', NULL, FALSE))
  ),
  taken AS MATERIALIZED (
    SELECT id, min(line) AS line, hash, size FROM _report_covered!(site) CROSS JOIN site USING (id)
    WHERE size <> 0 GROUP BY id
  ),
  -- A rule also covers the objects whose plain path it matches, so that it keeps its objects whichever path they are
  -- shown under. Plain paths take soft references like any other, tell a list's ends apart and have names as dumped.
  plain_path AS MATERIALIZED (
    SELECT path.id, parent_id, path_hash AS hash, class_name, field_name, node_id, path.size, is_overtaken
    FROM _report_many!(dump) AS dump CROSS JOIN __heapsql_plain_path AS path
      ON path.upid = dump.upid AND graph_sample_ts = ts
  ),
  plain_node AS MATERIALIZED (SELECT DISTINCT id, parent_id, hash, class_name, field_name FROM plain_path),
  -- But a pattern for a soft cache does not excuse what something else holds strongly.
  plainly_taken AS MATERIALIZED (
    SELECT node_id, min(line) AS line, size
    FROM _report_covered!(plain_node) CROSS JOIN plain_path USING (id)
    WHERE size <> 0 AND node_id NOT IN (SELECT id FROM taken)
      AND NOT (is_overtaken AND line IN (SELECT line FROM rule WHERE hash IS NULL))
    GROUP BY id, node_id, is_overtaken
  )
SELECT line, hash, size FROM taken
UNION ALL
SELECT line, iif(total(part.size) OVER (PARTITION BY node_id) = site.size, site.hash, NULL), part.size
FROM plainly_taken AS part CROSS JOIN site ON site.id = node_id;

-- The bytes of a dump that each rule is the first to take, by site. `rules` is a JSON array of fingerprints and
-- patterns, and `line` counts them from 0. The hash is NULL if the site keeps some of its bytes.
CREATE PERFETTO FUNCTION heap_suppressed(dump_id LONG, rules STRING, skip STRING, keep_allocators BOOL)
RETURNS TABLE(line LONG, hash LONG, size LONG) AS
SELECT line, hash, path.size FROM heap_dump AS dump CROSS JOIN _heap_suppressed_paths(dump.id, $rules) AS path
WHERE dump.id = $dump_id AND kind = 'graph' AND $rules NOT NULL
UNION ALL
SELECT rule, hash, self_size
FROM _heap_unnamed_stacks!($dump_id, 'unreleased', $skip, $keep_allocators, _heap_stack_rules($rules))
WHERE rule NOT NULL AND $rules NOT NULL;

-- The paths or stacks of heap_sites that have bytes of their own.
CREATE PERFETTO FUNCTION _heap_held_sites(dump_id LONG, skip STRING, keep_allocators BOOL)
RETURNS TABLE(hash LONG, size LONG, count LONG, callsite_id LONG, object_id LONG) AS
SELECT hash, site.size, site.count, callsite_id, object_id
FROM heap_dump AS dump CROSS JOIN heap_sites(dump.id, 'unreleased', NULL, FALSE) AS site
WHERE dump.id = $dump_id AND kind = 'graph' AND site.size <> 0
UNION ALL
SELECT hash, self_size, self_count, callsite_id, NULL
FROM _heap_unnamed_stacks!($dump_id, 'unreleased', $skip, $keep_allocators, NULL);

-- Says at which moment a heap was judged, and why that size is not the dump's own.
CREATE PERFETTO FUNCTION _heap_checked_words(dump_id LONG, checked_size LONG) RETURNS STRING AS
SELECT iif(kind = 'profile' AND NOT is_live, ' of allocations, freed or not', '')
  || iif(is_added OR dump < dump_count, ' at ' || moment, '')
  || CASE
    WHEN heap_graph_lacks_frames(id) THEN ' with the garbage that virtual threads may hold'
    WHEN $checked_size <> size THEN ' after suppressions'
    ELSE ''
  END
FROM heap_dump WHERE id = $dump_id;

-- The bytes of a dump that count against a budget. Where it lacks frames, what seems to be garbage may be alive.
CREATE PERFETTO FUNCTION heap_checked_size(dump_id LONG, rules STRING, skip STRING, keep_allocators BOOL) RETURNS LONG AS
SELECT iif(heap_graph_lacks_frames(id), total_size, size)
  - (SELECT _report_sum!(size) FROM heap_suppressed($dump_id, $rules, $skip, $keep_allocators))
FROM heap_dump WHERE id = $dump_id;

-- A heap's dumps. For a profile with rules, they come with their heap_checked_size, which one pass finds for all.
CREATE PERFETTO FUNCTION _heap_checked_dumps(heap_id LONG, rules STRING, skip STRING, keep_allocators BOOL)
RETURNS TABLE(id LONG, checked_size LONG) AS
SELECT max(id) AS id, max(size) - max(covered_size) AS checked_size
FROM (
  SELECT id, ts, size, NULL AS covered_size FROM heap_dump WHERE heap_id = $heap_id
  UNION ALL
  SELECT NULL, covered_ts, NULL, covered_size
  FROM (SELECT * FROM heap_dump WHERE heap_id = $heap_id AND kind = 'profile' AND $rules NOT NULL ORDER BY ts DESC LIMIT 1)
  CROSS JOIN __heapsql_covered_sizes(upid, heap, ts, 'unreleased', _heap_skipped_ids($skip, $keep_allocators),
    _heap_stack_rules($rules))
)
GROUP BY ts;
