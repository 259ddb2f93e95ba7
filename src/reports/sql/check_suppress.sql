DELETE FROM suppressed;
INSERT INTO suppressed SELECT * FROM heap_suppressed(:dump, :rules, :skip, :keep_allocators);
