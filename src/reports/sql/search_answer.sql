SELECT :target AS target, found AS instance_count, garbage AS garbage_count,
  iif(found, _report_counted(found, 'string') || iif(found = 1, ' matches', ' match'), 'No string matches')
  || iif(garbage, printf(', of which %,d %s garbage.', garbage, iif(garbage = 1, 'is', 'are')), '.') AS answer
FROM (
  SELECT ifnull(sum(instance_count), 0) AS found, ifnull(sum(instance_count) FILTER (WHERE fingerprint IS NULL), 0) AS garbage
  FROM wanted_string
);
