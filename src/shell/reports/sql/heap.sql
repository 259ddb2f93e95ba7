-- The dump that the following results are about.
SELECT kind, process_name, pid, upid, heap, ts, dump, dump_count, is_peak, is_live, unit, size, count,
  total_size, total_count, peak_size, last_size,
  name || iif(kind = 'samples', '', iif(is_added, ', at ', ', ') || moment) AS title,
  CASE
    WHEN kind = 'samples' THEN 'The samples add up to ' || report_amount(size, unit) || '. The profile does not say that they are'
      || ' live memory, so it shows what is costly but not what leaks.'
    WHEN kind = 'graph' THEN
      report_bytes(size) || ' in ' || report_counted(count, 'reachable object') || (
        SELECT iif(total(reachable_native_size) > 0,
          ', of which ' || report_bytes(total(reachable_native_size)) || ' is native memory that they own', '')
        FROM heap_graph_retained_class WHERE upid = d.upid AND graph_sample_ts = d.ts
      ) || iif(total_size > size, '. Another ' || report_bytes(total_size - size) || ' is garbage.', '.')
    WHEN NOT is_live THEN
      report_bytes(total_size) || ' allocated' || iif(total_count IS NULL, '', ' in ' || report_counted(total_count, 'allocation'))
      || '. The profile does not say how much of that has been freed.'
    ELSE
      report_bytes(size) || ' live' || iif(count IS NULL, '', ' in ' || report_counted(count, 'allocation')) || ', of '
      || report_bytes(total_size) || ' allocated.'
  END
  || CASE
    WHEN is_peak AND size > last_size THEN ' The last dump (--dump -1) has ' || report_bytes(last_size) || '.'
    WHEN peak_size > 1.1 * size AND size >= 0 THEN ' The peak (--dump peak) has ' || report_bytes(peak_size) || '.'
    ELSE ''
  END AS summary
FROM report_dump AS d;
