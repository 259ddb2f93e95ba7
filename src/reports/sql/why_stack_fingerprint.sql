-- The stack that has the fingerprint.
DROP TABLE IF EXISTS wanted_site;
CREATE TABLE wanted_site AS
SELECT * FROM heap_stacks_through(:dump, '*', :measure, :skip, :keep_allocators) WHERE printf('%016x', hash) = lower(:target);

SELECT count(*) AS found FROM wanted_site;
