-- The libraries that have frames without names, and the bytes on stacks with such a frame.
CREATE OR REPLACE PERFETTO TABLE report_unnamed AS
SELECT mapping_name, build_id, max(cumulative_unreleased_size) AS size
FROM (
  SELECT name AS mapping_name, build_id FROM stack_profile_mapping
  WHERE id IN (SELECT mapping_id FROM report_function WHERE is_unnamed) GROUP BY 1, 2
)
CROSS JOIN heap_profile_function USING (mapping_name)
WHERE upid = ${upid} AND heap_name = ${heap} AND ts = ${ts} AND +name IN ('', 'unknown', '[unknown]')
  AND cumulative_unreleased_size > 0
GROUP BY mapping_name, build_id;

SELECT report_library(mapping_name) AS name, mapping_name, nullif(build_id, '') AS build_id, size,
  report_percent(size, (SELECT size FROM report_dump)) AS percent, count(*) OVER () AS _all_rows
FROM report_unnamed ORDER BY size DESC, name LIMIT ${limit};
