-- The paths or stacks of both dumps.
DROP TABLE IF EXISTS change;
CREATE TABLE change AS SELECT * FROM heap_changes(:before, :dump, :skip, :keep_allocators);
