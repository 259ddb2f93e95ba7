-- What the wanted objects hold together.
DROP TABLE IF EXISTS wanted_group;
CREATE TABLE wanted_group AS
SELECT *, iif(member_count, ', which ' || iif(member_count = 1, 'retains ', 'retain ') || _report_bytes(size), '') AS held_size,
  iif(soft_size, ' Only soft references hold '
    || iif(soft_count, _report_counted(soft_count, 'instance') || ' and ', '') || _report_bytes(soft_size) || ' of that.', '')
  AS held_softly
FROM (
  SELECT member_count, soft_count, other_path_count, retained_size + retained_native_size AS size,
    retained_soft_size AS soft_size
  FROM wanted CROSS JOIN heap_graph_group(object_ids, type_ids)
);

-- What to do without.
DROP TABLE IF EXISTS wanted_cut;
CREATE TABLE wanted_cut AS
SELECT given.value AS given, field_id, type_id, name
FROM json_each(:without) AS given LEFT JOIN heap_graph_named_cut(:dump, given.value);

SELECT other_path_count, (SELECT given FROM wanted_cut WHERE name IS NULL) AS unknown FROM wanted_group;
