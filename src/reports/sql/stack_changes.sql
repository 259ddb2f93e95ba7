-- The stacks that have bytes in either dump.
DROP TABLE IF EXISTS change;
CREATE TABLE change AS SELECT *, NULL AS object_id FROM _heap_stack_changes(:before, :dump, :skip, :keep_allocators);
