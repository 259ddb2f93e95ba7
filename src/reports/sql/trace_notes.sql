-- A page is passed around, so its notes name files without their folders. A damage's message may start with its file.
WITH RECURSIVE
  note AS MATERIALIZED (SELECT row_number() OVER () AS place, * FROM heap_trace_notes(:shown_dumps)),
  file(path) AS (
    SELECT file_name FROM heap_series_file WHERE :wants_page
    UNION
    SELECT regexp_extract(message, '^(.*?): ') FROM trace_damage WHERE :wants_page
  ),
  named AS MATERIALIZED (
    SELECT row_number() OVER (ORDER BY length(path) DESC) AS step, path FROM file
    WHERE path GLOB '*/?*' AND EXISTS (SELECT 1 FROM note WHERE instr(summary, path))
  ),
  shortened(step, place, kind, summary) AS (
    SELECT 0, place, kind, summary FROM note
    UNION ALL
    SELECT named.step, place, kind, replace(summary, path, regexp_extract(path, '([^/]*)/*$'))
    FROM shortened JOIN named ON named.step = shortened.step + 1
  )
SELECT kind, summary FROM shortened WHERE step = (SELECT count(*) FROM named) ORDER BY place;
