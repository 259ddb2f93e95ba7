DROP TABLE IF EXISTS changed_group;
CREATE TABLE changed_group AS
SELECT *, growth AS weight, NULL AS added_retained_size FROM (
  SELECT heap_group!(:group, name, library, tag) AS name, iif(:group = 'function', max(library), NULL) AS library,
    _report_sum!(growth) AS growth, _report_count!(count_growth) AS count_growth, _report_sum!(before_size) AS before_size,
    _report_sum!(size) AS size, _report_count!(count) AS count
  FROM (
    SELECT name, library, tag, total(growth) AS growth, _report_count!(count_growth) AS count_growth,
      total(before_size) AS before_size, total(size) AS size, _report_count!(count) AS count
    FROM change WHERE size <> 0 OR before_size <> 0 GROUP BY name, library, tag
  )
  GROUP BY 1
)
WHERE growth <> 0;
