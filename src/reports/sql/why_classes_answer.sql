WITH
  named AS MATERIALIZED (
    SELECT sum(count) AS count, sum(object_count - count) AS garbage_count,
      count(DISTINCT name) AS names, count(DISTINCT base_name) AS bases, min(base_name) AS base_name,
      count(DISTINCT nullif(name, base_name)) AS subclasses, max(is_stand_in) AS is_stand_in
    FROM wanted_class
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
  || held_size || iif(garbage_count, printf('; %,d more are garbage.', garbage_count), '.') || held_softly AS answer
FROM named CROSS JOIN wanted_group;
