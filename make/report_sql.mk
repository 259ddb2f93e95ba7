# The SQL behind report, top, why, diff and check, compiled into the library as text.

$(BUILD)/generated/report_sql.c: scripts/embed-texts $(shell find src/reports/sql)
	@mkdir -p $(@D)
	scripts/embed-texts src/reports/sql reports/draft.h 'struct hs_sql_file hs_report_files' > $@
