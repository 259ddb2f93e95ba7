-- What the trace holds: each heap at its last dump.
SELECT process_name, pid, upid, kind, heap, dump_count, unit, size, count,
  iif(peak_size > size, peak_size, NULL) AS peak_size, _report_process(process_name, pid) AS process,
  count(*) OVER () AS _all_rows
FROM heap_dump AS d WHERE dump = dump_count AND has_bytes
ORDER BY unit = 'bytes' DESC, heap = 'heaptrack.temporary', d.peak_size DESC, id LIMIT :limit;
