# The SQL and the page behind report, top, why, diff and check, compiled into the program as text.

PROGRAM_OBJECTS += $(BUILD)/generated/report_texts.o

$(BUILD)/generated/report_texts.c: scripts/embed-texts $(shell find $(addprefix src/shell/reports/,sql page))
	@mkdir -p $(@D)
	scripts/embed-texts src/shell/reports shell/reports/template.h 'struct report_text report_texts' > $@
