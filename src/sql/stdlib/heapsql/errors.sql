INCLUDE PERFETTO MODULE heapsql.words;

-- Misuses of the heap, with equal ones counted together, in the order in which they were found.
CREATE PERFETTO VIEW heap_error_summary AS
SELECT kind, count(*) AS occurrences, pid, printf('0x%x', address) AS address, size AS block_size, offset,
  CASE kind
    WHEN 'overrun' THEN 'A write past the end of'
    WHEN 'underrun' THEN 'A write before the start of'
    WHEN 'write_after_free' THEN 'A write after the free of'
    WHEN 'double_free' THEN 'A second free of'
    WHEN 'invalid_free' THEN 'A free of'
    ELSE 'An error in'
  END
  || iif(kind = 'invalid_free', printf(' 0x%x, which is not a block', address),
    ' a block' || iif(size NOT NULL, ' of ' || _report_counted(size, 'byte'), ''))
  || ifnull(', at offset ' || offset, '') || ifnull(', in ' || _report_process(name, pid), '') || '.' AS summary,
  allocation_callsite_id, free_callsite_id, found_callsite_id, min(heap_error.id) AS first_id
FROM heap_error JOIN process USING (upid)
GROUP BY upid, kind, allocation_callsite_id, free_callsite_id, found_callsite_id ORDER BY first_id;
