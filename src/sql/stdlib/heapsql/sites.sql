INCLUDE PERFETTO MODULE heapsql.dumps;
INCLUDE PERFETTO MODULE heapsql.paths;
INCLUDE PERFETTO MODULE heapsql.stacks;

-- What the C and C++ runtimes keep for themselves: what they allocate as they are loaded, and their buffers.
CREATE PERFETTO TABLE _heap_runtime_function AS
SELECT id, library GLOB 'ld-*.so*' AS is_loader,
  label REGEXP '^(_IO_w?file_doallocate|_dl_\w+|allocate_dtv|_nl_\w+|__new_exitfn)$' AS is_upkeep
FROM _heap_function WHERE library REGEXP '^(ld-.*|libc|libstdc\+\+|libc\+\+|libc\+\+abi|libgcc_s)\.so';

-- Much of it would be a leak all the same, such as of files that are never closed.
CREATE PERFETTO MACRO _heap_is_runtime(size Expr, function_id Expr, root_function_id Expr) RETURNS Expr AS (
  $size BETWEEN 1 AND 1 << 20 AND $function_id IN (SELECT id FROM _heap_runtime_function)
  AND ($function_id IN (SELECT id FROM _heap_runtime_function WHERE is_upkeep)
    OR $root_function_id IN (SELECT id FROM _heap_runtime_function WHERE is_loader))
);

-- Where a dump's bytes are, as a tree: of root paths, or of calls without the allocators at their ends. A hash comes
-- from names alone, and sizes include native bytes.
CREATE PERFETTO FUNCTION heap_sites(dump_id LONG, measure STRING, skip STRING, keep_allocators BOOL)
RETURNS TABLE(id LONG, parent_id LONG, hash LONG, name STRING, library STRING, tag STRING, field_name STRING, size LONG,
  count LONG, cumulative_size LONG, first_size LONG, rise_count LONG, is_runtime BOOL, callsite_id LONG, object_id LONG) AS
SELECT node.id, parent_id, path_hash AS hash, class_name AS name, NULL AS library, NULL AS tag, field_name,
  self_size + self_native_size AS size, self_count AS count, cumulative_size + cumulative_native_size AS cumulative_size,
  NULL AS first_size, NULL AS rise_count, NULL AS is_runtime, NULL AS callsite_id, example_object_id AS object_id
FROM heap_dump AS dump CROSS JOIN heap_graph_path_tree AS node ON node.upid = dump.upid AND graph_sample_ts = ts
WHERE dump.id = $dump_id AND kind = 'graph'
UNION ALL
SELECT node.id, parent_id, stack_hash, leaf.label, leaf.library, iif(root.is_tag, root.label, NULL), NULL, self_size,
  self_count, cumulative_size, first_size, rise_count, _heap_is_runtime!(self_size, function_id, root_function_id),
  callsite_id, NULL
FROM (
  SELECT tree.* FROM heap_dump AS dump
  CROSS JOIN heap_profile_stack_tree(upid, heap, ts, $measure, _heap_skipped_ids($skip, $keep_allocators)) AS tree
  WHERE dump.id = $dump_id AND kind = 'profile'
  UNION ALL
  SELECT tree.* FROM heap_dump AS dump
  CROSS JOIN aggregate_stack_tree(profile_id, _heap_skipped_ids($skip, $keep_allocators)) AS tree
  WHERE dump.id = $dump_id AND kind = 'samples'
) AS node
CROSS JOIN _heap_function AS leaf ON leaf._auto_id = function_id
CROSS JOIN _heap_function AS root ON root._auto_id = root_function_id;

-- Only the stacks of heap_sites that have bytes of their own, each with the first of `rules` that covers it. Those are
-- as in '0:17,1#9f0c': rule 0 covers all below the function 17, and rule 1 the stack with that hash.
CREATE PERFETTO MACRO _heap_stacks(dump_id Expr, measure Expr, skip Expr, keep_allocators Expr, rules Expr)
RETURNS TableOrSubquery AS (
  SELECT hash, leaf.label AS name, leaf.library, iif(root.is_tag, root.label, NULL) AS tag, self_size AS size,
    self_count AS count, first_size, rise_count, _heap_is_runtime!(self_size, function_id, root_function_id) AS is_runtime,
    callsite_id, rule
  FROM _heap_unnamed_stacks!($dump_id, $measure, $skip, $keep_allocators, $rules)
  CROSS JOIN _heap_function AS leaf ON leaf._auto_id = function_id
  CROSS JOIN _heap_function AS root ON root._auto_id = root_function_id
);

CREATE PERFETTO MACRO _heap_unnamed_stacks(dump_id Expr, measure Expr, skip Expr, keep_allocators Expr, rules Expr)
RETURNS TableOrSubquery AS (
  SELECT stack.* FROM heap_dump AS dump
  CROSS JOIN __heapsql_stack_sites(upid, heap, ts, $measure, _heap_skipped_ids($skip, $keep_allocators), $rules, profile_id)
    AS stack
  WHERE dump.id = $dump_id AND kind <> 'graph'
);

-- A heap dump's bytes by class.
CREATE PERFETTO FUNCTION heap_classes(dump_id LONG, measure STRING)
RETURNS TABLE(name STRING, size LONG, count LONG, retained_size LONG) AS
SELECT ifnull(class.name, '?') AS name, class.size, class.count, retained_size
FROM heap_dump AS dump CROSS JOIN __heapsql_classes_by_name(upid, ts, $measure IS 'total') AS class
WHERE dump.id = $dump_id AND kind = 'graph' AND class.count;

CREATE PERFETTO FUNCTION _heap_holders(dump_id LONG, hashes STRING)
RETURNS TABLE(holder_hash LONG, self_count LONG, self_size LONG, cumulative_count LONG, cumulative_size LONG) AS
SELECT holder_hash, self_count, self_size, cumulative_count, cumulative_size
FROM heap_dump AS dump CROSS JOIN heap_graph_large_holders(upid, ts, NULL, $hashes)
WHERE dump.id = $dump_id AND kind = 'graph' AND $hashes NOT NULL;

CREATE PERFETTO FUNCTION _heap_known_paths(dump_id LONG, hashes STRING) RETURNS TABLE(hash LONG) AS
SELECT path_hash AS hash FROM heap_dump AS dump CROSS JOIN heap_graph_large_paths(upid, ts, NULL, $hashes)
WHERE dump.id = $dump_id AND kind = 'graph' AND $hashes NOT NULL;

-- The group of a site: its function, library, class, package or tag.
CREATE PERFETTO MACRO heap_group(grouping Expr, name Expr, library Expr, tag Expr) RETURNS Expr AS
CASE $grouping
  WHEN 'function' THEN $name
  WHEN 'library' THEN ifnull($library, '(no library)')
  WHEN 'class' THEN ifnull(_report_class!($name), '(no class)')
  WHEN 'package' THEN _report_package!($name, $library)
  WHEN 'tag' THEN ifnull($tag, '(no tag)')
END;

-- Rows like those of heap_sites, added up by group.
CREATE PERFETTO MACRO heap_groups(sites TableOrSubquery, grouping Expr) RETURNS TableOrSubquery AS (
  SELECT heap_group!($grouping, name, library, tag) AS name, iif($grouping = 'function', library, NULL) AS library,
    _report_sum!(size) AS size, _report_count!(count) AS count
  FROM (
    SELECT name, library, tag, _report_sum!(size) AS size, _report_count!(count) AS count
    FROM $sites WHERE size <> 0 GROUP BY name, library, tag
  )
  GROUP BY 1, 2
);

-- The functions that each pattern of the table `patterns` matches: with or without their parameters, or by library.
CREATE PERFETTO MACRO _heap_matched_functions(patterns TableOrSubquery) RETURNS TableOrSubquery AS (
  WITH
    function AS MATERIALIZED (
      SELECT label, library, iif(label GLOB '*[(<]*', _report_plain!(label), NULL) AS plain, group_concat(id) AS ids
      FROM _heap_function WHERE EXISTS (SELECT 1 FROM $patterns) GROUP BY label, library
    ),
    matched AS (
      SELECT line, ids FROM $patterns CROSS JOIN function
      WHERE _report_matches!(label, pattern) OR _report_matches!(plain, pattern) OR _report_matches!(library, pattern)
    )
  SELECT line || ':' || replace(ids, ',', ',' || line || ':') AS rules FROM matched
);
