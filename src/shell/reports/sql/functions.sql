-- The functions of all frames. One without a symbol goes by its library, and a tag is an outermost frame.
CREATE OR REPLACE PERFETTO TABLE report_${from}function AS
WITH
  mapping AS MATERIALIZED (
    SELECT id, report_library(name) AS library, name GLOB '*[[]tag]' AS is_tag FROM ${from}stack_profile_mapping
  ),
  function AS MATERIALIZED (
    SELECT function.*, name IN ('', 'unknown', '[unknown]') AS is_unnamed, library, is_tag
    FROM ${from}stack_profile_frame_function AS function CROSS JOIN mapping ON mapping.id = mapping_id
  ),
  allocator AS (
    SELECT name, library FROM (SELECT DISTINCT name, library FROM function WHERE NOT is_tag),
      (SELECT EXISTS (SELECT 1 FROM function WHERE name GLOB '_rjem_*') AS has_rust_jemalloc)
    WHERE ${skips_allocators} AND (report_is_allocator!(name) OR has_rust_jemalloc AND report_is_jemalloc!(name))
      OR report_is_skipped!(name, library)
  )
SELECT id, frame_id, mapping_id, iif(is_unnamed, '[' || library || ']', name) AS label, is_unnamed, is_tag,
  iif(is_tag OR library IN ('collapsed_stack', 'unknown'), NULL, library) AS library, source_file, line_number,
  (name, library) IN allocator OR ${skips_allocators} AND report_is_rust_source!(ifnull(source_file, ''))
    AS is_allocator
FROM function;

-- A callsite as frames joined by ' <- ', innermost first and without the allocator's. A frame that repeats at
-- once is given once.
CREATE OR REPLACE PERFETTO FUNCTION report_${from}stack(callsite_id LONG) RETURNS STRING AS
WITH RECURSIVE
  upward(parent_id, frame_id, depth) AS (
    SELECT parent_id, frame_id, depth FROM ${from}stack_profile_callsite WHERE id = $callsite_id
    UNION ALL
    SELECT caller.parent_id, caller.frame_id, caller.depth
    FROM upward CROSS JOIN ${from}stack_profile_callsite AS caller ON caller.id = upward.parent_id
  ),
  frame AS (
    SELECT function.*, lag(label) OVER outward AS callee, min(is_allocator) OVER outward AS is_skipped,
      lead(id) OVER outward IS NULL AS is_outermost
    FROM upward CROSS JOIN report_${from}function AS function USING (frame_id)
    WINDOW outward AS (ORDER BY depth DESC, id)
  )
SELECT group_concat(
  CASE
    WHEN is_tag THEN 'tag: ' || label
    WHEN line_number > 0 AND source_file <> '' THEN
      report_plain!(label) || ' (' || report_library(source_file) || ':' || line_number || ')'
    ELSE label
  END, ' <- ')
FROM frame WHERE iif(is_skipped, is_outermost, label IS NOT callee);
