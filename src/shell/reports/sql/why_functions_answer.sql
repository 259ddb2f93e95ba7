SELECT ${target} AS target, NULL AS instance_count,
  'The stacks through ' || ${target} || ' hold ' || report_amount(total(size), (SELECT unit FROM report_dump)) || '.'
  AS answer
FROM report_wanted;
