SELECT count, size, report_percent(size, (SELECT size FROM report_dump)) AS percent,
  printf('%016x', hash) AS fingerprint, report_steps(id) AS stack
FROM (
  SELECT site.id, site.hash, report_sum!(leaf.size) AS size, sum(leaf.count) AS count
  FROM report_wanted AS leaf CROSS JOIN report_node AS site ON site.id = leaf.site_id
  WHERE leaf.size <> 0 GROUP BY site.hash ORDER BY 3 DESC, 2 LIMIT ${limit}
);
