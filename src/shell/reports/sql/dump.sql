CREATE OR REPLACE PERFETTO TABLE ${side}_dump AS
SELECT *, iif('${measure}' = 'total', total_size, size) AS measured_size,
  concat_ws(' of ',
    CASE
      WHEN kind = 'graph' THEN 'Java heap'
      WHEN kind = 'samples' THEN 'Profile ' || heap
      WHEN heap = 'unknown' THEN 'Heap profile'
      ELSE 'Heap ' || heap
    END,
    report_process(process_name, pid)) AS name
FROM report_${from}dumps WHERE id = ${id};
