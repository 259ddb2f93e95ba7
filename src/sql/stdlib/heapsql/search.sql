INCLUDE PERFETTO MODULE heapsql.dumps;

-- The strings of a dump in which a regular expression occurs, by their text and root path. Garbage has no fingerprint.
CREATE PERFETTO FUNCTION heap_graph_search(dump_id LONG, pattern STRING)
RETURNS TABLE(text STRING, instance_count LONG, object_id LONG, held_by STRING, is_soft BOOL, fingerprint STRING) AS
SELECT excerpt AS text, count(*) AS instance_count, min(object_id) AS object_id, holding_field AS held_by, is_soft, fingerprint
FROM heap_graph_matching_strings($pattern) LEFT JOIN heap_graph_object_path(object_id)
WHERE upid = (SELECT upid FROM heap_dump WHERE id = $dump_id) AND graph_sample_ts = (SELECT ts FROM heap_dump WHERE id = $dump_id)
GROUP BY excerpt, fingerprint;
