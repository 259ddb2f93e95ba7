-- The root paths that did not exist before, each with all that lies below it. Specks are left out.
SELECT cumulative_size AS size, printf('%016x', hash) AS fingerprint, heap_path(object_id) AS path, _all_rows, _all_size
FROM first_rows!((
  SELECT * FROM change
  WHERE is_new AND cumulative_size > :size / 100000 AND ifnull(parent_id NOT IN (SELECT id FROM change WHERE is_new), 1)
  ORDER BY cumulative_size DESC, hash
), cumulative_size, :limit);
