DROP TABLE IF EXISTS changed_group;
CREATE TABLE changed_group AS SELECT *, NULL AS library FROM heap_class_changes(:before, :dump);
