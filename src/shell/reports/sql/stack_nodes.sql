-- The tree of calls, without the allocators at its leaves. A hash comes from names alone.
CREATE OR REPLACE PERFETTO TABLE ${side}_node AS
WITH skipped(ids) AS (SELECT group_concat(id) FROM report_${from}function WHERE is_allocator)
SELECT id, parent_id, stack_hash AS hash, function_id, root_function_id, callsite_id, self_size AS size,
  self_count AS count, cumulative_size, first_size, rise_count
FROM (
  SELECT * FROM ${from}heap_profile_stack_tree(${upid}, ${heap}, ${ts}, '${measure}', (SELECT ids FROM skipped))
  UNION ALL
  SELECT * FROM ${from}aggregate_stack_tree(${profile_id}, (SELECT ids FROM skipped))
);

-- Where bytes are counted: at each stack.
CREATE OR REPLACE PERFETTO VIEW ${side}_site AS
SELECT node.*, function.label AS name, function.library, iif(root.is_tag, root.label, NULL) AS tag
FROM ${side}_node AS node
CROSS JOIN report_${from}function AS function ON function._auto_id = function_id
CROSS JOIN report_${from}function AS root ON root._auto_id = root_function_id
WHERE size <> 0;

CREATE OR REPLACE PERFETTO FUNCTION ${side}_node_name(id LONG) RETURNS STRING AS
SELECT label FROM ${side}_node AS node CROSS JOIN report_${from}function AS function ON function._auto_id = function_id
WHERE node._auto_id = $id;

CREATE OR REPLACE PERFETTO FUNCTION ${side}_steps(id LONG) RETURNS STRING AS
SELECT report_${from}stack(callsite_id) FROM ${side}_node WHERE _auto_id = $id;

-- What patterns are matched against: a function's name, with and without its parameters, and its library.
CREATE OR REPLACE PERFETTO VIEW ${side}_alias AS
WITH alias(function_id, name) AS (
  SELECT id, label FROM report_${from}function
  UNION
  SELECT id, report_plain!(label) FROM report_${from}function WHERE label GLOB '*[(<]*'
  UNION
  SELECT id, library FROM report_${from}function WHERE library NOT NULL
)
SELECT node.id, name FROM alias CROSS JOIN ${side}_node AS node USING (function_id);
