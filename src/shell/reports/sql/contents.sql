-- What the trace holds: each heap at its last dump.
SELECT process_name, pid, upid, kind, heap, dump_count, unit, size, count,
  report_process(process_name, pid) AS process
FROM report_dumps WHERE dump = dump_count ORDER BY unit = 'bytes' DESC, size DESC, id LIMIT ${limit};
