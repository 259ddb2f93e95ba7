-- The leak suspects. With several dumps they are the stacks that grew, ranked by growth and by how
-- steadily it came. With one, they are the largest.
CREATE OR REPLACE PERFETTO TABLE report_candidate AS
WITH first AS (
  SELECT site_id AS id, report_sum!(self_unreleased_size) AS size
  FROM heap_profile_flame_tree AS call CROSS JOIN report_node USING (id)
  WHERE upid = ${upid} AND heap_name = ${heap} AND ts = (SELECT ts FROM report_moment WHERE dump = 1)
    AND self_unreleased_size <> 0 AND ${dump} > 1
  GROUP BY site_id
)
SELECT site.*, site.size - ifnull(first.size, 0) AS growth FROM report_site AS site LEFT JOIN first USING (id)
WHERE growth > 0 ORDER BY growth DESC, hash LIMIT 200;

CREATE OR REPLACE PERFETTO TABLE report_leaf AS
SELECT node.id, site_id FROM report_candidate AS site CROSS JOIN report_node AS node ON site_id = site.id;

WITH
  measured AS MATERIALIZED (
    SELECT site_id AS id, dump, report_sum!(self_unreleased_size) AS size
    FROM report_moment AS moment CROSS JOIN report_leaf AS leaf
    LEFT JOIN heap_profile_flame_tree AS call
      ON call.upid = ${upid} AND heap_name = ${heap} AND call.ts = moment.ts AND call.id = leaf.id
    GROUP BY site_id, dump
  ),
  history AS (
    SELECT id, sum(size > previous) AS rises, count(previous) AS steps,
      group_concat(report_bar(size, highest), '') AS bars
    FROM (
      SELECT id, size, lag(size) OVER (PARTITION BY id ORDER BY dump) AS previous,
        max(size) OVER (PARTITION BY id) AS highest
      FROM measured ORDER BY id, dump
    )
    GROUP BY id
  ),
  suspect AS (
    SELECT * FROM report_candidate JOIN history USING (id)
    ORDER BY growth * ifnull(1.0 * rises / steps, 1) DESC, hash LIMIT ${limit}
  )
SELECT size, report_percent(size, (SELECT size FROM report_dump)) AS percent, count,
  iif(steps, growth, NULL) AS growth, name AS function, library,
  iif(steps, printf('Grew in %d of %s: %s', rises, report_counted(steps, 'interval'), bars), NULL) AS summary,
  printf('%016x', hash) AS fingerprint, report_steps(id) AS stack
FROM suspect;
