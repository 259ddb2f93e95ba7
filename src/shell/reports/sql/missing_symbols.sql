-- The libraries that have frames without names, and the bytes on stacks with such a frame.
CREATE OR REPLACE PERFETTO TABLE report_unnamed AS
SELECT mapping_name, build_id, max(cumulative_unreleased_size) AS size
FROM heap_profile_function AS function CROSS JOIN stack_profile_mapping AS mapping ON mapping.name = mapping_name
WHERE upid = ${upid} AND heap_name = ${heap} AND ts = ${ts} AND function.name IN ('', 'unknown', '[unknown]')
  AND cumulative_unreleased_size > 0 AND build_id <> ''
GROUP BY mapping_name, build_id;

SELECT report_library(mapping_name) AS name, mapping_name, build_id, size,
  report_percent(size, (SELECT size FROM report_dump)) AS percent
FROM report_unnamed ORDER BY size DESC, name LIMIT ${limit};
