SELECT * FROM heap_profile_notes(:dump) WHERE kind <> 'earlier_peak' OR NOT :follows_peak
UNION ALL
SELECT 'standard_library',
  'Much of this is allocated inside the C++ library. To give it to the callers, pass --skip ''std::*''.'
FROM heap_groups!(site, 'package') WHERE name = 'std' AND 4.0 * size > :whole;
