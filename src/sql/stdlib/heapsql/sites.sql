INCLUDE PERFETTO MODULE heapsql.dumps;
INCLUDE PERFETTO MODULE heapsql.paths;
INCLUDE PERFETTO MODULE heapsql.stacks;

-- What the C and C++ runtimes keep for themselves: what they allocate as they are loaded, and their buffers.
CREATE PERFETTO TABLE _heap_runtime_function AS
SELECT id, library GLOB 'ld-*.so*' AS is_loader,
  label REGEXP '^(_IO_w?file_doallocate|_dl_\w+|allocate_dtv|_nl_\w+|__new_exitfn)$' AS is_upkeep
FROM _heap_function WHERE library REGEXP '^(ld-.*|libc|libstdc\+\+|libc\+\+|libc\+\+abi|libgcc_s)\.so';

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
  self_count, cumulative_size, first_size, rise_count,
  -- Much of it would be a leak all the same, such as of files that are never closed.
  self_size BETWEEN 1 AND 1 << 20 AND (function_id IN (SELECT id FROM _heap_runtime_function WHERE is_upkeep)
    OR function_id IN (SELECT id FROM _heap_runtime_function)
      AND root_function_id IN (SELECT id FROM _heap_runtime_function WHERE is_loader)),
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

-- A heap dump's bytes by class.
CREATE PERFETTO FUNCTION heap_classes(dump_id LONG, measure STRING)
RETURNS TABLE(name STRING, size LONG, count LONG, retained_size LONG) AS
SELECT ifnull(class_name, '?') AS name,
  _report_sum!(iif($measure = 'total', self_size + native_size, reachable_size + reachable_native_size)) AS size,
  sum(iif($measure = 'total', object_count, reachable_count)) AS count, _report_sum!(name_retained_size) AS retained_size
FROM heap_dump AS dump CROSS JOIN heap_graph_retained_class AS class ON class.upid = dump.upid AND graph_sample_ts = ts
WHERE dump.id = $dump_id AND kind = 'graph'
GROUP BY 1 HAVING sum(iif($measure = 'total', object_count, reachable_count));

CREATE PERFETTO FUNCTION _heap_holders(dump_id LONG)
RETURNS TABLE(holder_hash LONG, self_count LONG, self_size LONG, cumulative_count LONG, cumulative_size LONG) AS
SELECT holder_hash, self_count, self_size, cumulative_count, cumulative_size
FROM heap_dump AS dump CROSS JOIN heap_graph_holder_tree(upid, ts) WHERE dump.id = $dump_id;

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

-- What patterns are matched against in a tree of stacks: a function, with and without its parameters, and its library.
CREATE PERFETTO MACRO _heap_stack_aliases(nodes TableOrSubquery) RETURNS TableOrSubquery AS (
  SELECT id, name FROM $nodes
  UNION ALL
  SELECT id, library FROM $nodes WHERE library NOT NULL
  UNION ALL
  SELECT id, plain FROM (
    SELECT name, _report_plain!(name) AS plain FROM (SELECT DISTINCT name FROM $nodes WHERE name GLOB '*[(<]*')
  ) JOIN $nodes USING (name)
);

-- The nodes of a tree that are worth drawing, with their ancestors: those that have over 1/4000 of `whole` by `weight`.
CREATE PERFETTO MACRO heap_large_sites(sites TableOrSubquery, weight Expr, whole Expr) RETURNS TableOrSubquery AS (
  WITH RECURSIVE large(id, parent_id) AS (
    SELECT * FROM (
      SELECT id, parent_id FROM $sites WHERE abs($weight * 4000.0) > abs($whole * 1.0)
      ORDER BY abs($weight * 1.0) DESC, id LIMIT 5000)
    UNION
    SELECT parent.id, parent.parent_id FROM large CROSS JOIN $sites AS parent ON parent.id = large.parent_id
  )
  SELECT id FROM large
);

-- What a flame graph calls a site.
CREATE PERFETTO FUNCTION heap_site_label(name STRING, field_name STRING) RETURNS STRING AS
SELECT substr(ifnull(regexp_extract($field_name, '[^.]*$') || ': ', '') || ifnull(_report_java($name), '?'), 1, 240);
