-- The stacks through the function or library.
DROP TABLE IF EXISTS wanted_site;
CREATE TABLE wanted_site AS SELECT * FROM heap_sites_through!(site, :target);

SELECT count(*) AS found FROM wanted_site;
