-- What grew most, and then up to five that shrank most.
SELECT name, library, growth, count_growth, added_retained_size, before_size, size, count, _all_rows, _all_size
FROM (
  SELECT * FROM (SELECT * FROM changed_group WHERE growth > 0 ORDER BY weight DESC, name LIMIT :limit)
  UNION ALL
  SELECT * FROM (SELECT * FROM changed_group WHERE growth < 0 ORDER BY growth, name LIMIT min(:limit, 5))
), (SELECT count(*) AS _all_rows, total(growth) AS _all_size FROM changed_group)
ORDER BY weight DESC, name;
