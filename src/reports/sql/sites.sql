-- Where the dump's bytes are: its root paths, or its stacks without allocators.
DROP TABLE IF EXISTS site;
CREATE TABLE site AS SELECT * FROM heap_sites(:dump, :measure, :skip, :keep_allocators);
