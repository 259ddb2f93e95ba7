-- Growth means nothing unless there is sound data to compare with.
INSERT INTO verdict(name, status, summary)
SELECT 'baseline', 'error', problem FROM (
  SELECT CASE
    WHEN NOT :is_one_trace AND EXISTS (SELECT 1 FROM _heap_earlier_damage) THEN 'The baseline is damaged or lost data.'
    WHEN :is_one_trace AND EXISTS (SELECT 1 FROM metadata WHERE name = 'series_lacks_order') THEN
      'Nothing tells the order of the files. Number their names, or name a --baseline.'
    WHEN :has_heaps AND NOT :compared_heaps AND :baseline_dump NOT NULL THEN
      'No heap has a dump ' || :baseline_dump || ' to compare with.'
    WHEN :has_heaps AND NOT :compared_heaps THEN iif(:is_one_trace,
      'The trace has no earlier dump to compare with. Name a --baseline.',
      'The baseline has none of the heaps that are checked.')
  END AS problem
)
WHERE problem NOT NULL;
