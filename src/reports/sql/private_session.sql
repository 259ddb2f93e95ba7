-- A report holds paths and stacks as lists of steps, which are looked up by these ids.
CREATE OR REPLACE PERFETTO FUNCTION heap_path(object_id LONG) RETURNS LONG AS SELECT $object_id;
CREATE OR REPLACE PERFETTO FUNCTION heap_short_path(object_id LONG) RETURNS LONG AS SELECT $object_id;
CREATE OR REPLACE PERFETTO FUNCTION heap_stack(callsite_id LONG, skip STRING, keep_allocators BOOL) RETURNS LONG AS
SELECT $callsite_id;

-- Working tables and their indexes are smaller than the trace, and a temporary file would double their cost.
PRAGMA temp_store = MEMORY;
