INCLUDE PERFETTO MODULE heapsql.names;
INCLUDE PERFETTO MODULE heapsql.words;

CREATE PERFETTO MACRO _jfr_label(name Expr) RETURNS Expr AS
max(ifnull(str_value, int_value)) FILTER (WHERE key = $name);

-- What a recording's JVMs allocated, by stack and class.
CREATE PERFETTO VIEW jfr_allocation AS
SELECT _jfr_label!('pid') AS pid, callsite_id, _jfr_label!('class') AS class_name, CAST(value AS INT) AS size,
  _jfr_label!('events') AS event_count, sample_type_type AS source
FROM aggregate_profile AS profile
CROSS JOIN aggregate_sample AS sample ON aggregate_profile_id = profile.id
CROSS JOIN aggregate_sample_label ON aggregate_sample_id = sample.id
WHERE scope = 'jfr_file' AND sample_type_unit = 'bytes' GROUP BY sample.id;

-- The holders of an old object, from its root inward. One is `static Class.field`, `Class.field`, a class, or an ellipsis
-- for those that the JVM left out.
CREATE PERFETTO FUNCTION jfr_old_object_holders(sample_id LONG) RETURNS TABLE(depth LONG, holder STRING) AS
SELECT row_number() OVER (ORDER BY id DESC) AS depth, str_value AS holder
FROM aggregate_sample_label WHERE aggregate_sample_id = $sample_id AND +key = 'holder' ORDER BY id DESC;

-- The short path starts at the last static field, and has only the program's fields. The leak is most likely in the first
-- of those that leads to a collection or an array of others, or else in the first.
CREATE PERFETTO FUNCTION _jfr_path(sample_id LONG) RETURNS TABLE(path STRING, short_path STRING, held_by STRING) AS
WITH
  step AS MATERIALIZED (
    SELECT *, holder GLOB 'static *' AS is_static,
      holder NOT GLOB '*]' AND holder <> '…' AND NOT _report_is_plumbing!(replace(holder, 'static ', '')) AS is_own
    FROM jfr_old_object_holders($sample_id)
  ),
  marked AS (
    SELECT *, CASE
        WHEN lead(is_own) OVER inward IS NOT 0 THEN ''
        WHEN lead(holder) OVER inward REGEXP 'Map\.\w+$' THEN '{}'
        WHEN lead(holder) OVER inward REGEXP '(?:List|Set|Queue|Deque|Vector|Stack)\.\w+$|\]$' THEN '[]'
        ELSE ''
      END AS mark
    FROM step WINDOW inward AS (ORDER BY depth)
  ),
  kept AS MATERIALIZED (
    SELECT holder, max(mark) AS mark, is_own, min(depth) AS place FROM marked
    WHERE depth >= (SELECT ifnull(max(depth), 0) FROM step WHERE is_static) AND (is_own OR is_static)
    GROUP BY holder
  )
SELECT (SELECT group_concat(holder, ' -> ' ORDER BY depth) FROM step) AS path,
  (SELECT group_concat(holder || mark, ' -> ' ORDER BY place) FROM kept) AS short_path,
  (SELECT holder FROM kept WHERE is_own ORDER BY mark = '', place LIMIT 1) AS held_by;

CREATE PERFETTO TABLE _jfr_old_object AS
WITH labelled AS (
  SELECT sample.id, profile.id AS set_id, callsite_id, _jfr_label!('jvm') AS jvm, _jfr_label!('pid') AS pid,
    _jfr_label!('process') AS process_name, _jfr_label!('ts') AS ts, _jfr_label!('age') AS age,
    _jfr_label!('class') AS class_name, _jfr_label!('size') AS size, _jfr_label!('length') AS length,
    _jfr_label!('thread') AS thread_name,
    nullif(concat_ws(', ', _jfr_label!('root_system'), nullif(_jfr_label!('root_type'), '<unknown>'),
      _jfr_label!('root_description')), '') AS root
  FROM aggregate_profile AS profile
  CROSS JOIN aggregate_sample AS sample ON aggregate_profile_id = profile.id
  CROSS JOIN aggregate_sample_label ON aggregate_sample_id = sample.id
  WHERE scope = 'jfr_file' AND sample_type_type = 'old_objects' GROUP BY sample.id
)
SELECT id, pid, process_name, ts, set_id = first_value(set_id) OVER (PARTITION BY jvm ORDER BY ts DESC, id) AS is_latest,
  age, class_name, size, length, thread_name, callsite_id, root
FROM labelled ORDER BY id;

-- Objects that the JVM sampled as they were allocated, and that had not been collected when it wrote the samples at `ts`.
-- It does so each time that a recording is dumped, and `is_latest` marks the last time. `age` is in nanoseconds.
CREATE PERFETTO VIEW jfr_old_object AS
SELECT id, pid, process_name, ts, is_latest, age, class_name, size, length, thread_name, callsite_id, root, held_by,
  path || ' -> ' || ifnull(class_name, '?') AS path, short_path || ' -> ' || ifnull(class_name, '?') AS short_path
FROM _jfr_old_object AS object CROSS JOIN _jfr_path(object.id);

CREATE PERFETTO FUNCTION _jfr_has_stack(callsite_id LONG) RETURNS BOOL AS
SELECT name <> '[no stack]' FROM stack_profile_callsite AS callsite
CROSS JOIN stack_profile_frame AS frame ON frame.id = frame_id WHERE callsite.id = $callsite_id;

-- The first frame of a stack that is the program's, with its line.
CREATE PERFETTO FUNCTION _jfr_own_frame(callsite_id LONG) RETURNS STRING MEMOIZED AS
WITH RECURSIVE upward(parent_id, frame_id, depth) AS (
  SELECT parent_id, frame_id, depth FROM stack_profile_callsite WHERE id = $callsite_id
  UNION ALL
  SELECT caller.parent_id, caller.frame_id, caller.depth
  FROM upward CROSS JOIN stack_profile_callsite AS caller ON caller.id = upward.parent_id
)
SELECT name || ifnull(', line ' || line_number, '') FROM upward CROSS JOIN stack_profile_frame_function USING (frame_id)
WHERE name NOT GLOB '[[]*' AND NOT _report_is_plumbing!(name) ORDER BY depth DESC LIMIT 1;

-- The latest old objects by their class, holder and allocating line. Those with most samples come first, but the runtime's
-- own come later, and last those to which the JVM sought a path in vain.
-- `callsite_id` and `path` are those of the oldest.
CREATE PERFETTO VIEW jfr_leak_suspect AS
WITH alike AS (
  SELECT pid, process_name, class_name, held_by, _jfr_own_frame(callsite_id) AS allocated_at, count(*) AS sample_count,
    max(age) AS oldest_age, json_group_array(age) AS ages, callsite_id, root, path, short_path
  FROM jfr_old_object WHERE is_latest GROUP BY pid, process_name, class_name, short_path, allocated_at, root IS NULL
),
judged AS (
  SELECT *, (SELECT min(value) FROM json_each(ages)) AS youngest_age,
    root IS NULL AND count(root) OVER (PARTITION BY pid, process_name) > 0 AS is_rootless,
    held_by IS NULL AND allocated_at IS NULL AND ifnull(short_path GLOB 'static *', 0)
      AND _report_is_plumbing!(ifnull(class_name, '')) AS is_runtime
  FROM alike
)
SELECT pid, process_name, sample_count,
  _report_percent(sample_count, sum(sample_count) OVER (PARTITION BY pid, process_name)) AS percent, class_name, held_by,
  allocated_at, youngest_age, oldest_age, is_runtime, is_rootless, callsite_id, root, path, short_path,
  printf('%s, %s old', ifnull(class_name, '?'),
    iif(round(youngest_age / 1e8) = round(oldest_age / 1e8), '', printf('%.1f to ', youngest_age / 1e9))
    || printf('%.1f s', oldest_age / 1e9))
  || ifnull(', allocated in ' || allocated_at, '') || '.'
  || coalesce(' Held by ' || short_path || '.', ' Held by the root ' || root || '.', '')
  || iif(is_rootless, ' The JVM found no path to these, so they may be garbage.', '')
  || iif(is_runtime, ' This is the runtime''s own, and seldom a leak.', '') AS summary
FROM judged ORDER BY is_rootless, is_runtime, sample_count DESC, oldest_age DESC, summary;

-- What a recording lacks, and how to get it. It has no rows for another kind of trace.
CREATE PERFETTO VIEW _jfr_note AS
WITH has AS (
  SELECT EXISTS (SELECT 1 FROM aggregate_profile WHERE scope = 'jfr_file' AND sample_type_unit = 'bytes') AS allocations,
    count(*) AS samples, count(root) AS roots, total(_jfr_has_stack(callsite_id)) AS stacks
  FROM _jfr_old_object WHERE is_latest
),
note(kind, summary) AS (
  SELECT 'old_objects',
    printf('The old objects are %s that had not been collected when the recording was written. They show where a leak may'
      || ' be, but not its size, and young ones may be garbage. For sizes, take a heap dump: `jcmd PID GC.heap_dump FILE`.',
      _report_counted(samples, 'sample'))
  FROM has WHERE samples
  UNION ALL
  SELECT 'jfr_settings', 'The recording has no ' || missing || '. To get them, record with'
    || ' -XX:StartFlightRecording=settings=profile,path-to-gc-roots=true,filename=app.jfr'
    || iif(samples, '.', ' and let the JVM exit, or run `jcmd PID JFR.dump path-to-gc-roots=true filename=app.jfr`.')
  FROM (
    SELECT samples, concat_ws('; no ', iif(allocations, NULL, 'allocation events'),
      iif(samples, NULL, 'old objects, which show leaks'), iif(samples AND NOT stacks, 'stacks for its old objects', NULL),
      iif(samples AND NOT roots, 'paths from them to a root', NULL)) AS missing
    FROM has
  )
  WHERE missing <> ''
)
SELECT * FROM note WHERE EXISTS (SELECT 1 FROM metadata WHERE name = 'trace_type' AND str_value = 'jfr');
