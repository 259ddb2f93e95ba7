-- The parts of the names of functions, classes and files, and the patterns that match them.

-- A user's pattern, in which only * is special, for GLOB.
CREATE PERFETTO FUNCTION _report_glob(pattern STRING) RETURNS STRING AS
SELECT replace(replace($pattern, '[', '[[]'), '?', '[?]');

CREATE PERFETTO FUNCTION _report_library(path STRING) RETURNS STRING AS
SELECT ifnull(nullif(regexp_replace_simple($path, '^.*/(?=.)|[][]', ''), ''), 'unknown');

CREATE PERFETTO FUNCTION _report_line(source_file STRING, line_number LONG) RETURNS STRING AS
SELECT iif($source_file <> '', _report_library($source_file) || ':', 'line ') || $line_number;

-- The rest are macros, so that their patterns are compiled once for a query and not for each name.

-- Rust's `<shop::Cache<T> as Fill>::fill` as `shop::Cache::fill`. No arrow is left to look like a bracket.
CREATE PERFETTO MACRO _report_unqualified(name Expr) RETURNS Expr AS regexp_replace_simple(
  replace($name, ' -> ', ' '), '^<(?:&(?:mut )?|dyn )?([\w:]++)(?:[^<>]++|(<(?:[^<>]++|(?2))*+>))*+>(?=::)', '\1');

-- A function's name without its parameters, template arguments and return type.
CREATE PERFETTO MACRO _report_plain(name Expr) RETURNS Expr AS regexp_replace_simple(
  regexp_replace_simple(replace(_report_unqualified!(substr($name, 1, 2000)), '(anonymous namespace)::', ''), '(?x)
      (?<!operator|operator<|\.) (?:::)? (<(?:[^<>]++|(?1))*+>)
    | (?<!\boperator|\.) (?: (\((?:[^()]++|(?2))*+\)) (?:\ const)? (?=::|\#)  # Around a local class or lambda
                           | \(.* )', ''),
  '^.* (?=\S+::)|^::', '');

-- Whether a name fits a _report_glob, with or without its namespace or package. Parameters are not searched.
CREATE PERFETTO MACRO _report_matches(name Expr, pattern Expr) RETURNS Expr AS (
  $name GLOB $pattern OR $name GLOB '*[.:$]' || $pattern AND $name NOT GLOB '*<*' AND $name NOT GLOB '*([^)*]*'
);

CREATE PERFETTO MACRO _report_class(name Expr) RETURNS Expr AS
regexp_extract(_report_plain!($name), '^([^[].*?)(?:::|\.)[^.:/[]+(?:\[.*\])?$');

CREATE PERFETTO MACRO _report_package(name Expr, library Expr) RETURNS Expr AS coalesce(
  regexp_extract(_report_plain!($name), '(?x) ^(?|
      (\w+)::                          # C++ and Rust
    | ([\w/]+)/[A-Z]                   # The internal form of the JVM
    | ([\w./-]+/[^./]+)\.              # Go
    | (main|runtime)\.\w+\.\w+$        # Its methods and closures, where they look like Java
    | (\w+)\.[\w.]+\.func[\d.]+$
    | ([a-z_]\w*(?:\.[a-z_]\w*)*)\. )  # Java'),
  '[' || $library || ']', '(no package)');

-- Class objects as a Java programmer would say them.
CREATE PERFETTO FUNCTION _report_java(steps STRING) RETURNS STRING AS
SELECT regexp_replace_simple(
  regexp_replace_simple($steps, 'java\.lang\.Class<(\S+?)>(?=\.[^<])', 'static \1'),
  'java\.lang\.Class<(\S+?)>', 'class \1');

-- Classes that hold other people's data, and so are seldom the answer.
CREATE PERFETTO MACRO _report_is_plumbing(name Expr) RETURNS Expr AS (
  $name REGEXP '^(java|javax|jdk|sun|com\.sun|libcore|dalvik|kotlin|kotlinx|scala|android\.util|androidx\.collection|com\.google\.common)\.|^\w+\['
  OR $name REGEXP '^(\((?!.*\)\.)|\(module node:|Node / |blink::|cppgc::|(Object( \(dictionary\))?|Array|Map|Set|WeakMap|InternalNode)$)'
);

-- What heap_graph_display gave for an object, with a string in quotes. With `names_class`, it always has the class.
CREATE PERFETTO FUNCTION _report_value(object_id LONG, value STRING, names_class BOOL) RETURNS STRING AS
SELECT CASE
  WHEN $object_id IS NULL THEN ifnull($value, 'null')
  WHEN $value = name OR name GLOB '*]' OR name GLOB 'java.lang.Class<*' THEN $value
  WHEN name IN ('java.lang.String', 'java.lang.StringBuilder', 'java.lang.StringBuffer', '(string)', '(concatenated string)') THEN
    iif($names_class, name || ' ', '') || '"' || $value || '"'
  WHEN name = 'RegExp' THEN '/' || $value || '/'
  WHEN name = '(symbol)' THEN 'Symbol(' || $value || ')'
  WHEN $names_class AND instr($value, name) <> 1 THEN name || ' ' || $value
  ELSE $value
END
FROM (
  SELECT (
    SELECT ifnull(deobfuscated_name, name) FROM heap_graph_object AS o CROSS JOIN heap_graph_class AS c ON c.id = type_id
    WHERE o.id = $object_id
  ) AS name
);
