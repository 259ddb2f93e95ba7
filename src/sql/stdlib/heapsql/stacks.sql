INCLUDE PERFETTO MODULE heapsql.allocators;

-- The functions of all frames. One without a symbol goes by its library, and a tag is an outermost frame.
CREATE PERFETTO TABLE _heap_function AS
WITH
  mapping AS MATERIALIZED (
    SELECT id, _report_library(name) AS library, name GLOB '*[[]tag]' AS is_tag FROM stack_profile_mapping
  ),
  function AS MATERIALIZED (
    SELECT function.*, name IN ('', 'unknown', '[unknown]') AS is_unnamed, library, is_tag
    FROM stack_profile_frame_function AS function CROSS JOIN mapping ON mapping.id = mapping_id
  ),
  allocator AS (
    SELECT name, library FROM (SELECT DISTINCT name, library FROM function WHERE NOT is_tag),
      (SELECT EXISTS (SELECT 1 FROM function WHERE name GLOB '_rjem_*') AS has_rust_jemalloc,
        EXISTS (SELECT 1 FROM metadata WHERE name = 'trace_type' AND str_value = 'jemalloc') AS is_by_jemalloc)
    WHERE _report_is_allocator!(name) OR has_rust_jemalloc AND _report_is_jemalloc!(name)
      OR is_by_jemalloc AND _report_is_jemalloc_part!(name, library) OR library GLOB 'vgpreload_*'
  )
SELECT id, frame_id, mapping_id, name, library AS file_name, iif(is_unnamed, '[' || library || ']', name) AS label, is_unnamed, is_tag,
  iif(is_tag OR library IN ('collapsed_stack', 'unknown'), NULL, library) AS library, source_file, line_number,
  (name, library) IN allocator OR _report_is_rust_source!(ifnull(source_file, ''))
    OR iif(is_by_valgrind, _report_is_inlined_allocator!(name, ifnull(source_file, '')), 0) AS is_allocator,
  iif(is_by_valgrind, _report_name_in_std!(name, ifnull(source_file, '')), NULL) AS name_in_std
FROM function, (SELECT EXISTS (SELECT 1 FROM metadata WHERE name = 'trace_type' AND str_value IN ('massif', 'dhat')) AS is_by_valgrind);

-- The ids of the functions that count as allocators, as heap_profile_stack_tree takes them.
CREATE PERFETTO FUNCTION _heap_skipped_ids(skip STRING, keep_allocators BOOL) RETURNS STRING MEMOIZED AS
SELECT group_concat(id) FROM _heap_function
WHERE is_allocator AND NOT $keep_allocators OR $skip NOT NULL AND (name, file_name, name_in_std IS NULL) IN (
  SELECT name, file_name, name_in_std IS NULL FROM (SELECT DISTINCT name, name_in_std, file_name FROM _heap_function WHERE NOT is_tag) AS f
  WHERE _report_is_skipped!(f.name, f.name_in_std, f.file_name, $skip));

-- A callsite's frames, innermost first and without the allocator's. A frame that repeats at once is given once.
CREATE PERFETTO FUNCTION heap_stack_steps(callsite_id LONG, skip STRING, keep_allocators BOOL)
RETURNS TABLE(id LONG, text STRING, name STRING, source_file STRING, line_number LONG) AS
WITH RECURSIVE
  upward(callsite_id, parent_id, frame_id, depth) AS (
    SELECT id, parent_id, frame_id, depth FROM stack_profile_callsite WHERE id = $callsite_id
    UNION ALL
    SELECT caller.id, caller.parent_id, caller.frame_id, caller.depth
    FROM upward CROSS JOIN stack_profile_callsite AS caller ON caller.id = upward.parent_id
  ),
  frame AS (
    SELECT callsite_id, f.*, lag(label) OVER outward AS callee, lead(id) OVER outward IS NULL AS is_outermost,
      min(is_allocator AND NOT $keep_allocators
        OR $skip NOT NULL AND NOT is_tag AND _report_is_skipped!(f.name, f.name_in_std, f.file_name, $skip)) OVER outward AS is_skipped
    FROM upward CROSS JOIN _heap_function AS f USING (frame_id)
    WINDOW outward AS (ORDER BY depth DESC, id)
  )
SELECT callsite_id AS id,
  CASE
    WHEN is_tag THEN 'tag: ' || label
    WHEN line_number > 0 THEN _report_plain!(label) || ' (' || _report_line(source_file, line_number) || ')'
    ELSE label
  END AS text,
  iif(is_tag, 'tag: ' || label, _report_plain!(label)) AS name, source_file, line_number
FROM frame WHERE iif(is_skipped, is_outermost, label IS NOT callee);

CREATE PERFETTO FUNCTION heap_stack(callsite_id LONG, skip STRING, keep_allocators BOOL) RETURNS STRING AS
SELECT group_concat(text, ' <- ') FROM heap_stack_steps($callsite_id, $skip, $keep_allocators);
