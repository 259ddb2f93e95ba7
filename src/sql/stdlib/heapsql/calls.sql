INCLUDE PERFETTO MODULE heapsql.sites;

-- The sums of a dump by group. `members` has the id of each _heap_function, and in group_id the one that names its group.
CREATE PERFETTO MACRO _heap_group_sums(dump_id Expr, measure Expr, skip Expr, keep_allocators Expr,
  members TableOrSubquery, focus Expr) RETURNS TableOrSubquery AS (
  SELECT sums.* FROM heap_dump AS dump
  CROSS JOIN __heapsql_stack_groups(upid, heap, ts, profile_id, $measure, _heap_skipped_ids($skip, $keep_allocators),
    (SELECT group_concat(id || ',' || group_id) FROM $members WHERE id <> group_id), $focus) AS sums
  WHERE dump.id = $dump_id AND kind <> 'graph'
);

-- What each function goes by in a grouping.
CREATE PERFETTO MACRO _heap_grouped_functions(grouping Expr) RETURNS TableOrSubquery AS (
  SELECT place, id, iif($grouping IN ('function', 'line'), library, NULL) AS library,
    iif(has_line, source_file, NULL) AS source_file, iif(has_line, line_number, NULL) AS line_number,
    iif($grouping = 'line', label, heap_group!($grouping, label, library, NULL)) AS name
  FROM (
    SELECT _auto_id AS place, *, $grouping = 'line' AND line_number > 0 AS has_line FROM _heap_function
  )
);

-- A profile by function, line, library or class: what each allocates, and that with all that it calls. A stack counts
-- once for a group, however often it passes through it.
CREATE PERFETTO FUNCTION heap_profile_groups(dump_id LONG, grouping STRING, measure STRING, skip STRING, keep_allocators BOOL)
RETURNS TABLE(name STRING, library STRING, source_file STRING, line_number LONG, size LONG, count LONG,
  cumulative_size LONG, cumulative_count LONG) AS
WITH
  member AS (
    SELECT id, min(id) OVER (PARTITION BY name, library, source_file, line_number) AS group_id
    FROM _heap_grouped_functions!($grouping)
  )
SELECT iif(line_number IS NULL, name, _report_plain!(name) || ' (' || _report_line(source_file, line_number) || ')') AS name,
  library, source_file, line_number, self_size AS size, iif(has_counts, self_count, NULL) AS count, cumulative_size,
  iif(has_counts, cumulative_count, NULL) AS cumulative_count
FROM _heap_group_sums!($dump_id, $measure, $skip, $keep_allocators, member, NULL) AS sums
CROSS JOIN _heap_grouped_functions!($grouping) AS function ON function.place = function_id
WHERE self_size OR self_count OR cumulative_size OR cumulative_count;

-- The functions that a pattern stands for, taken as one, and those that call them or that they call directly. `relation`
-- is 'caller', 'callee', 'self' for what they allocate, or 'all' for the stacks through them.
CREATE PERFETTO FUNCTION heap_profile_calls(dump_id LONG, pattern STRING, measure STRING, skip STRING, keep_allocators BOOL)
RETURNS TABLE(relation STRING, name STRING, library STRING, size LONG, count LONG) AS
WITH
  wanted AS MATERIALIZED (
    SELECT label FROM (SELECT DISTINCT label FROM _heap_function)
    WHERE _report_matches!(label, _report_glob($pattern)) OR _report_matches!(_report_plain!(label), _report_glob($pattern))
  ),
  focus AS MATERIALIZED (
    SELECT min(id) AS id, iif(count(DISTINCT label) = 1, min(label), $pattern) AS name,
      iif(count(DISTINCT library) = 1, min(library), NULL) AS library
    FROM _heap_function WHERE label IN wanted
  ),
  member AS (
    SELECT id, iif(label IN wanted, (SELECT id FROM focus), min(id) OVER (PARTITION BY label, library)) AS group_id
    FROM _heap_function
  ),
  sums AS MATERIALIZED (
    SELECT * FROM _heap_group_sums!($dump_id, $measure, $skip, $keep_allocators, member, (SELECT id FROM focus))
  ),
  call(relation, name, library, size, count, has_counts) AS (
    SELECT 'all', name, library, cumulative_size, cumulative_count, has_counts FROM focus JOIN sums ON function_id = id
    UNION ALL
    SELECT 'self', name, library, self_size, self_count, has_counts FROM focus JOIN sums ON function_id = id
    UNION ALL
    SELECT 'caller', label, library, caller_size, caller_count, has_counts
    FROM sums CROSS JOIN _heap_function ON _heap_function._auto_id = function_id WHERE caller_size OR caller_count
    UNION ALL
    SELECT 'callee', label, library, callee_size, callee_count, has_counts
    FROM sums CROSS JOIN _heap_function ON _heap_function._auto_id = function_id WHERE callee_size OR callee_count
  )
SELECT relation, name, library, size, iif(has_counts, count, NULL) AS count FROM call WHERE size OR count;
