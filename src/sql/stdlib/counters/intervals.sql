-- The readings of a table with id, ts, track_id and value, each lasting until the next one of its track or the
-- end of the trace. A reading is left out if it equals the two before it and no change follows it.
CREATE PERFETTO MACRO counter_leading_intervals(counter_table TableOrSubquery) RETURNS TableOrSubquery AS (
  WITH
    __heapsql_reading AS (
      SELECT id, ts, track_id, cast_double!(ifnull(value, 0)) AS value FROM $counter_table
    ),
    __heapsql_compared AS (
      SELECT
        *,
        value IS lag(value) OVER track
          AND value IS lag(value, 2) OVER track
          AND value IS lead(value, 1, value) OVER track AS is_repeat
      FROM __heapsql_reading
      WINDOW track AS (PARTITION BY track_id ORDER BY ts, id)
    )
  SELECT
    id, ts, lead(ts, 1, trace_end()) OVER track - ts AS dur, track_id, value,
    lead(value) OVER track AS next_value, value - lag(value) OVER track AS delta_value
  FROM __heapsql_compared
  WHERE NOT is_repeat
  WINDOW track AS (PARTITION BY track_id ORDER BY ts, id)
);
