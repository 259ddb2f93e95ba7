-- The dump's stacks that have bytes, without allocators.
DROP TABLE IF EXISTS site;
CREATE TABLE site AS
SELECT hash, name, library, tag, size, count, callsite_id, NULL AS object_id
FROM _heap_stacks!(:dump, :measure, :skip, :keep_allocators, NULL);
