-- What a flight recording's old-object samples point to.
SELECT process_name, pid, sample_count, percent, class_name, held_by, allocated_at, youngest_age, oldest_age, is_runtime,
  is_rootless, root, path, short_path,
  iif(min(pid) OVER () <> max(pid) OVER (), _report_process(process_name, pid) || ': ', '') || summary AS summary,
  iif(_jfr_has_stack(callsite_id), heap_stack(callsite_id, :skip, :keep_allocators), NULL) AS stack,
  count(*) OVER () AS _all_rows
FROM jfr_leak_suspect
WHERE :heap IS NULL AND (:process IS NULL OR CAST(pid AS TEXT) = :process OR process_name GLOB _report_glob(:process))
ORDER BY is_rootless, is_runtime, sample_count DESC, oldest_age DESC, summary LIMIT :limit;
