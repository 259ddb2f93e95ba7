# The style, script and markup of the reports' page, compiled into the library: a.css as hs_page_a_css.

PAGE_FILES := $(sort $(wildcard src/render/report/page/*))

$(BUILD)/generated/page_texts.c: scripts/embed-named-texts $(PAGE_FILES)
	@mkdir -p $(@D)
	scripts/embed-named-texts render/report/page.h hs_page_ $(PAGE_FILES) > $@
