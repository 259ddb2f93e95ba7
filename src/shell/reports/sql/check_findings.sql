-- Leaves out the findings whose objects are suppressed.
CREATE OR REPLACE PERFETTO TABLE report_unsuppressed AS
SELECT finding.* FROM report_finding AS finding
WHERE NOT EXISTS (SELECT 1 FROM report_suppressed) OR (SELECT fingerprint FROM heap_graph_object_path(member_id)) NOT IN (
  SELECT printf('%016x', hash) FROM report_suppressed CROSS JOIN report_node USING (id));

CREATE OR REPLACE PERFETTO TABLE report_finding AS SELECT * FROM report_unsuppressed;
