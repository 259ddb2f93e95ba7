-- Bytes by ${by}.
CREATE OR REPLACE PERFETTO VIEW ${side}_by_${by} AS
SELECT
  CASE '${by}'
    WHEN 'function' THEN name
    WHEN 'library' THEN ifnull(library, '(no library)')
    WHEN 'class' THEN ifnull(report_class!(name), '(no class)')
    WHEN 'package' THEN report_package!(name, library)
    WHEN 'tag' THEN ifnull(tag, '(no tag)')
  END AS name,
  iif('${by}' = 'function', library, NULL) AS library, report_sum!(size) AS size, report_count!(count) AS count,
  NULL AS retained_size
FROM (
  SELECT name, library, tag, report_sum!(size) AS size, report_count!(count) AS count
  FROM ${side}_site GROUP BY name, library, tag
)
GROUP BY 1, 2;
