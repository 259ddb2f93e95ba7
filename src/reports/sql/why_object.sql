DROP TABLE IF EXISTS wanted;
CREATE TABLE wanted AS SELECT CAST(:object AS TEXT) AS object_ids, NULL AS type_ids;

SELECT 1 AS found;
