SELECT ${target} AS target, NULL AS instance_count, NULL AS retained_size, NULL AS soft_size,
  'The stacks through ' || ${target} || ' hold ' || report_amount(total(size), (SELECT unit FROM report_dump)) || '.'
  AS answer
FROM report_wanted;
