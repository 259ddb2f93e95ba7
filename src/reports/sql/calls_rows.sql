-- Its callers or callees. In recursion a stack can have several of each, so they need not add up.
SELECT relation, name, library, size, round(100.0 * size / :whole, 2) AS percent, count, _all_rows
FROM first_rows!((
  SELECT * FROM wanted_call WHERE relation = :relation
  ORDER BY iif(:sort = 'count', count, size) DESC, size DESC, name, library), size, :limit);
