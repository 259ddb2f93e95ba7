SELECT name AS "check", status, subject, process_name, pid, heap, value, budget, summary FROM verdict;
