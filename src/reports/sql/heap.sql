-- The dump that the following results are about.
SELECT kind, process_name, pid, upid, heap, ts, dump, dump_count, is_peak, is_live, unit, size, count, total_size,
  total_count, peak_size, last_size, name || iif(kind = 'samples', '', iif(is_added, ', at ', ', ') || moment) AS title,
  heap_dump_summary(id) AS summary
FROM heap_dump WHERE id = :dump;
