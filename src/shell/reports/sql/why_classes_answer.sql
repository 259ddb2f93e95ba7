SELECT ${target} AS target, sum(count) AS instance_count,
  iif(count(*) = 1, min(name) || ' has ', count(*) || ' classes match. They have ')
  || report_counted(sum(count), 'reachable instance')
  || iif(count(*) = 1 AND sum(count), ', which ' || iif(sum(count) = 1, 'retains ', 'retain ')
    || report_bytes(sum(retained_size)), '')
  || iif(sum(object_count) > sum(count), printf('; %,d more are garbage.', sum(object_count) - sum(count)), '.')
  AS answer
FROM report_wanted;
