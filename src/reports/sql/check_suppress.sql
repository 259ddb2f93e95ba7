DROP TABLE IF EXISTS suppressed;
CREATE TABLE suppressed AS SELECT * FROM heap_suppressed(:dump, :rules, :skip, :keep_allocators);
