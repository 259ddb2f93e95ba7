-- The dumps that the flags allow, best first.
SELECT id, kind, upid, heap, ts, profile_id, dump, kind = 'profile' AND NOT is_churn AS shows_leaks
FROM report_dumps
WHERE (${process} IS NULL OR CAST(pid AS TEXT) = ${process} OR process_name GLOB report_glob(${process})
    OR report_library(process_name) GLOB report_glob(${process}))
  AND (${wanted_heap} IS NULL OR heap = ${wanted_heap})
  AND ${wanted_dump} IN (dump, dump - dump_count - 1)
  AND (${condition})
ORDER BY is_churn, size DESC, total_size DESC, id;
