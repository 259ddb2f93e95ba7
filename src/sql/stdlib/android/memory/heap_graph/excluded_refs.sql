-- The references that keep nothing alive: weak, finalizer and phantom referents. Soft ones are followed.
CREATE PERFETTO VIEW _excluded_refs AS
SELECT id FROM __heapsql_unfollowed_reference;
