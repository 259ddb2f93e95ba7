WITH
  wanted AS MATERIALIZED (
    SELECT sum(count) AS count, sum(object_count - count) AS garbage_count,
      count(DISTINCT name) AS names, count(DISTINCT base_name) AS bases, min(base_name) AS base_name,
      count(DISTINCT nullif(name, base_name)) AS subclasses, max(is_stand_in) AS is_stand_in
    FROM wanted_class
  ),
  wanted_set AS (
    SELECT ifnull(max(all_size), 0) AS size, ifnull(max(all_retained_soft_size), 0) AS soft_size,
      max(all_soft_count) AS soft_count
    FROM wanted_path
  )
SELECT :target AS target, count AS instance_count, size AS retained_size, soft_size,
  iif(is_stand_in, 'The class has no instances, and a dump does not say what implements an interface. This is about the'
    || ' class object, which holds the static fields. ', '')
  || CASE
    WHEN bases > 1 THEN names || ' classes match. They have '
    WHEN subclasses THEN printf('%s and %,d subclass%s have ', base_name, subclasses, iif(subclasses = 1, '', 'es'))
    ELSE base_name || ' has '
  END
  || _report_counted(count, 'reachable instance')
  || iif(count, ', which ' || iif(count = 1, 'retains ', 'retain ') || _report_bytes(size), '')
  || iif(garbage_count, printf('; %,d more are garbage.', garbage_count), '.')
  || iif(soft_size, ' Only soft references hold '
    || iif(soft_count, _report_counted(soft_count, 'instance') || ' and ', '') || _report_bytes(soft_size) || ' of that.', '')
  AS answer
FROM wanted CROSS JOIN wanted_set;
