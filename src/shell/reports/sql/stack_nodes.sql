CREATE OR REPLACE PERFETTO TABLE ${side}_function AS
SELECT *, report_is_allocator(label, library) AS is_allocator
FROM (
  SELECT name, mapping_name, report_label(name, mapping_name) AS label,
    nullif(nullif(report_library(mapping_name), 'collapsed_stack'), 'unknown') AS library
  FROM ${side}_symbol
);

-- The tree of calls. `hash` comes from names alone, so it is the same in every run. `site_id` is the node
-- itself or, for an allocator, the nearest caller that is not one.
CREATE OR REPLACE PERFETTO TABLE ${side}_node AS
WITH RECURSIVE node(id, parent_id, hash, site_id, function_id, tag, size, count, cumulative_size) AS (
  SELECT id, parent_id, hash(label), id, f._auto_id, iif(call.mapping_name GLOB '*[[]tag]', label, NULL),
    size, count, cumulative_size
  FROM ${side}_call AS call
  CROSS JOIN ${side}_function AS f ON f.name = call.name AND +f.mapping_name IS call.mapping_name
  WHERE parent_id IS NULL
  UNION ALL
  SELECT call.id, call.parent_id, hash(hash, label), iif(is_allocator, site_id, call.id), f._auto_id, tag,
    call.size, call.count, call.cumulative_size
  FROM node
  CROSS JOIN ${side}_call AS call ON call.parent_id = node.id
  CROSS JOIN ${side}_function AS f ON f.name = call.name AND +f.mapping_name IS call.mapping_name
)
SELECT * FROM node;

CREATE OR REPLACE PERFETTO VIEW ${side}_frame AS
SELECT node.*, label, library FROM ${side}_node AS node CROSS JOIN ${side}_function AS f ON f._auto_id = function_id;

CREATE OR REPLACE PERFETTO FUNCTION ${side}_node_name(id LONG) RETURNS STRING AS
SELECT label FROM ${side}_frame WHERE id = $id;

-- What patterns are matched against.
CREATE OR REPLACE PERFETTO VIEW ${side}_alias AS
SELECT id, label AS name FROM ${side}_frame UNION ALL SELECT id, library FROM ${side}_frame;

-- Where bytes are counted: at each stack, without its allocator frames.
CREATE OR REPLACE PERFETTO TABLE ${side}_site AS
SELECT site.id, site.hash, site.label AS name, site.library, site.tag, report_sum!(leaf.size) AS size,
  report_count!(leaf.count) AS count
FROM ${side}_node AS leaf CROSS JOIN ${side}_frame AS site ON site.id = leaf.site_id
WHERE leaf.size <> 0 GROUP BY site.hash;

-- A stack as frames joined by ' <- ', innermost first. A frame that repeats at once is given once.
CREATE OR REPLACE PERFETTO FUNCTION ${side}_steps(id LONG) RETURNS STRING AS
WITH RECURSIVE upward(parent_id, label, callee) AS (
  SELECT parent_id, label, NULL FROM ${side}_frame WHERE id = $id
  UNION ALL
  SELECT frame.parent_id, frame.label, upward.label
  FROM upward CROSS JOIN ${side}_frame AS frame ON frame.id = upward.parent_id
)
SELECT group_concat(label, ' <- ') FROM upward WHERE label IS NOT callee;
