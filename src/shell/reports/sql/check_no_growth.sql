INSERT INTO report_result(name, status, subject, process_name, pid, heap, summary)
SELECT 'max-growth', 'skip', report_case_name(heap_id, subject), process_name, pid, heap,
  name || ' has no earlier dump.'
FROM report_dump;
