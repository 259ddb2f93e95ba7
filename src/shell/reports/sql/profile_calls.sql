CREATE OR REPLACE PERFETTO VIEW ${side}_call AS
SELECT id, parent_id, name, mapping_name, self_${measure}_size AS size, self_${measure}_count AS count,
  cumulative_${measure}_size AS cumulative_size
FROM ${from}heap_profile_flame_tree WHERE upid = ${upid} AND heap_name = ${heap} AND ts = ${ts};

CREATE OR REPLACE PERFETTO VIEW ${side}_symbol AS
SELECT name, mapping_name FROM ${from}heap_profile_function
WHERE upid = ${upid} AND heap_name = ${heap} AND ts = ${ts};
