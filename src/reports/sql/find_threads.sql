INCLUDE PERFETTO MODULE heapsql.threads;

-- The threads that are asked about, largest first.
DROP TABLE IF EXISTS wanted_thread;
CREATE TABLE wanted_thread AS
SELECT row_number() OVER (ORDER BY size DESC, thread_id, object_id) AS rank, *,
  concat_ws(', ', '"' || thread_name || '"', iif(is_virtual, 'virtual', NULL),
    ifnull('object ' || object_id, 'thread ' || thread_id)) AS name
FROM heap_graph_threads(:dump)
WHERE :thread IS NULL OR thread_name GLOB _report_glob(:thread) OR CAST(object_id AS TEXT) = :thread;

SELECT count(*) AS found FROM wanted_thread;
