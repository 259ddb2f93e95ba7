-- The addresses on allocation and CPU stacks that have no symbols yet, but a build id to find them by.
CREATE PERFETTO VIEW _stacks_symbolization_candidates AS
WITH RECURSIVE
  on_stack(upid, callsite_id) AS (
    SELECT upid, callsite_id FROM heap_profile_allocation
    UNION
    SELECT upid, callsite_id FROM perf_sample JOIN thread USING (utid)
    UNION
    SELECT upid, callsite_id FROM cpu_profile_stack_sample JOIN thread USING (utid)
    UNION
    SELECT upid, parent_id FROM on_stack JOIN stack_profile_callsite AS callsite ON callsite.id = callsite_id
  ),
  address AS (
    SELECT DISTINCT upid, frame.mapping, rel_pc
    FROM on_stack
    JOIN stack_profile_callsite AS callsite ON callsite.id = callsite_id
    JOIN stack_profile_frame AS frame ON frame.id = frame_id
    WHERE symbol_set_id IS NULL
  )
SELECT
  upid,
  name AS module,
  build_id,
  rel_pc,
  -- Chromium's symbols are filed under the build id read as a little-endian GUID, and an age of 0.
  CASE WHEN length(build_id) >= 40 AND (
    name GLOB '*libmonochrome_64.so' OR name GLOB '*libmonochrome.so' OR name GLOB '*libchrome.so'
    OR name GLOB '*libwebviewchromium.so' OR name GLOB '*libchromium_android_linker.so'
  ) THEN
    substr(build_id, 7, 2) || substr(build_id, 5, 2) || substr(build_id, 3, 2) || substr(build_id, 1, 2)
    || substr(build_id, 11, 2) || substr(build_id, 9, 2)
    || substr(build_id, 15, 2) || substr(build_id, 13, 2)
    || substr(build_id, 17, 16) || '0'
  END AS breakpad_module_id
FROM address
JOIN stack_profile_mapping AS mapping ON mapping.id = address.mapping
WHERE build_id != '';
