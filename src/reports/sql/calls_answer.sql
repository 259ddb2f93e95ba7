SELECT :target AS target, cumulative_size, self_size,
  printf('The stacks through %s have %s, of which %s is its own.', function, _report_amount(cumulative_size, unit),
    _report_amount(self_size, unit)) AS answer
FROM heap_dump, (
  SELECT ifnull(max(name) FILTER (WHERE relation = 'all'), :target) AS function,
    ifnull(max(size) FILTER (WHERE relation = 'all'), 0) AS cumulative_size,
    ifnull(max(size) FILTER (WHERE relation = 'self'), 0) AS self_size
  FROM wanted_call
)
WHERE id = :dump;
