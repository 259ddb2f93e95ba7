SELECT concat_ws(' of ', heap, _report_process(process_name, pid)) || ', ' || _report_counted(dump_count, 'dump') AS choice
FROM heap_dump WHERE dump = dump_count AND has_bytes ORDER BY peak_size DESC LIMIT 20;
