-- The calls into and out of the function.
DROP TABLE IF EXISTS wanted_call;
CREATE TABLE wanted_call AS SELECT * FROM heap_profile_calls(:dump, :target, :measure, :skip, :keep_allocators);

SELECT count(*) AS found FROM wanted_call;
