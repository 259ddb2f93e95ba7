SELECT :target AS target, member_count AS instance_count, size AS retained_size, soft_size,
  'The path ' || :target || ' leads to ' || _report_counted(member_count, 'object') || held_size || '.' || held_softly AS answer
FROM wanted_group;
