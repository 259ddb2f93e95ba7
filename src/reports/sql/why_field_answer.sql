SELECT :target AS target, member_count AS instance_count, size AS retained_size, soft_size,
  (SELECT iif(count(DISTINCT name) > 1, count(DISTINCT name) || ' fields match. They refer', min(name) || ' refers')
    FROM wanted_field)
  || ' to ' || _report_counted(member_count, 'reachable object') || held_size || '.' || held_softly AS answer
FROM wanted_group;
