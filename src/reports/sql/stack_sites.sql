-- The dump's stacks that have bytes, without allocators.
DROP TABLE IF EXISTS site;
CREATE TABLE site AS
SELECT *, NULL AS object_id FROM _heap_stacks!(:dump, :measure, :skip, :keep_allocators, NULL);
