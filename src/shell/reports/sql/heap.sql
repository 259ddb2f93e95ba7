-- The dump that the following results are about.
SELECT kind, process_name, pid, upid, heap, ts, dump, dump_count, unit, size, count, total_size, total_count,
  name || iif(kind = 'samples', '', printf(', dump %d of %d', dump, dump_count)) AS title,
  CASE
    WHEN kind = 'samples' THEN 'The samples add up to ' || report_amount(size, unit) || '. The profile does not say that they are'
      || ' live memory, so it shows what is costly but not what leaks.'
    WHEN kind = 'graph' THEN
      report_bytes(size) || ' in ' || report_counted(count, 'reachable object') || (
        SELECT iif(total(reachable_native_size) > 0,
          ', of which ' || report_bytes(total(reachable_native_size)) || ' is native memory that they own', '')
        FROM heap_graph_retained_class WHERE upid = d.upid AND graph_sample_ts = d.ts
      ) || iif(total_size > size, '. Another ' || report_bytes(total_size - size) || ' is garbage.', '.')
    WHEN is_churn THEN
      report_bytes(total_size) || ' in ' || report_counted(total_count, 'allocation') || ', whether or not they are still live.'
    ELSE
      report_bytes(size) || ' live in ' || report_counted(count, 'allocation') || ', of '
      || report_bytes(total_size) || ' allocated.'
  END AS summary
FROM report_dump AS d;
