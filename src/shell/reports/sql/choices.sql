SELECT concat_ws(' of ', heap, report_process(process_name, pid)) || ', ' || report_counted(dump_count, 'dump') AS choice
FROM report_dumps WHERE dump = dump_count AND has_bytes ORDER BY peak_size DESC LIMIT 20;
