CREATE OR REPLACE PERFETTO TABLE ${side}_call AS
WITH RECURSIVE
  own(id, size) AS (
    SELECT callsite_id, report_sum!(value) FROM ${from}aggregate_sample
    WHERE aggregate_profile_id = ${profile_id} GROUP BY 1
  ),
  upward(id, size, own_size) AS (
    SELECT id, size, size FROM own
    UNION ALL
    SELECT parent_id, size, 0 FROM upward JOIN ${from}stack_profile_callsite USING (id) WHERE parent_id NOT NULL
  ),
  summed AS (SELECT id, report_sum!(own_size) AS size, report_sum!(size) AS cumulative_size FROM upward GROUP BY id)
SELECT summed.id, parent_id, coalesce(deobfuscated_name, demangle(frame.name), frame.name, '') AS name,
  mapping.name AS mapping_name, size, NULL AS count, cumulative_size
FROM summed
JOIN ${from}stack_profile_callsite AS callsite USING (id)
JOIN ${from}stack_profile_frame AS frame ON frame.id = frame_id
JOIN ${from}stack_profile_mapping AS mapping ON mapping.id = frame.mapping;

CREATE OR REPLACE PERFETTO VIEW ${side}_symbol AS SELECT DISTINCT name, mapping_name FROM ${side}_call;
