-- The stacks through the function or library.
DROP TABLE IF EXISTS wanted_site;
CREATE TABLE wanted_site AS SELECT * FROM heap_stacks_through(:dump, :target, :measure, :skip, :keep_allocators);

SELECT count(*) AS found FROM wanted_site;
