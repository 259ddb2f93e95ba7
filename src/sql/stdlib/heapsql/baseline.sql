-- What `check` asks of the trace that it compares with.
INCLUDE PERFETTO MODULE heapsql.changes;
INCLUDE PERFETTO MODULE before.heapsql.suppressions;

CREATE PERFETTO FUNCTION _heap_earlier_checked_size(dump_id LONG, rules STRING, skip STRING, keep_allocators BOOL)
RETURNS LONG AS SELECT before_heap_checked_size($dump_id, $rules, $skip, $keep_allocators);

CREATE PERFETTO FUNCTION _heap_earlier_checked_dumps(heap_id LONG, rules STRING, skip STRING, keep_allocators BOOL)
RETURNS TABLE(id LONG, checked_size LONG) AS
SELECT * FROM before__heap_checked_dumps($heap_id, $rules, $skip, $keep_allocators);

CREATE PERFETTO VIEW _heap_earlier_damage AS SELECT * FROM before__heap_damage;
