SELECT other_path_count,
  iif(other_path_count, 'The shortest path is not the only one'
    || iif(member_count > 1, printf(' for %,d of them', other_path_count), '')
    || ', so cutting it may free nothing; --without FIELD tells.', NULL) AS held
FROM wanted_group;
