SELECT :target AS target, NULL AS instance_count, NULL AS retained_size, NULL AS soft_size,
  iif(:is_fingerprint, 'The stack ' || :target || ' holds ', 'The stacks through ' || :target || ' hold ')
  || _report_amount(total(size), (SELECT unit FROM heap_dump WHERE id = :dump)) || '.'
  AS answer
FROM wanted_site;
