CREATE OR REPLACE PERFETTO TABLE ${side}_dump AS
SELECT *, concat_ws(' of ', subject, report_process(process_name, pid)) AS name
FROM (
  SELECT *, iif('${measure}' = 'total', total_size, size) AS measured_size,
    CASE
      WHEN kind = 'graph' THEN 'Java heap'
      WHEN kind = 'samples' THEN 'Profile ' || heap
      WHEN heap = 'unknown' THEN 'Heap profile'
      ELSE 'Heap ' || heap
    END AS subject,
    CASE
      WHEN is_added THEN iif(is_peak, 'its peak', 'an earlier peak')
      ELSE printf('dump %d of %d', dump, dump_count) || iif(is_peak AND dump < dump_count, ' (its peak)', '')
    END AS moment
  FROM report_${from}dumps WHERE id = ${id}
);
